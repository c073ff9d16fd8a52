// The C interface of rffbank, which the Python package loads. Build it with
//
//   go build -buildmode=c-shared -o librffbank.so ./python/capi
//
// A *call* is one request, as the rffbank command takes, with arrays in memory in place of its recordings:
//
//   rffbank_call call = rffbank_new(request, samples, size, 0);
//   while (!rffbank_wait(call, 100, &done, &total)) { /* show progress, or give up */ }
//   char *reply = rffbank_reply(call);
//   float *cleaned = rffbank_take(call, "output");
//   rffbank_release(call);
//
// Text is UTF-8. Every pointer that a function returns is the caller's, to be given to rffbank_free. Any thread may
// call any function, and calls run side by side. The library calls nothing back, and prints nothing.
//
// The Go runtime does not survive fork. A child of a process that has loaded the library may call only rffbank_free.
#ifndef RFFBANK_H
#define RFFBANK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A number that is never used twice. One that is unknown or released gets an error, and does no harm.
typedef uint64_t rffbank_call;

// Memory that the library only reads.
typedef const char *rffbank_text;
typedef const void *rffbank_bytes;
typedef const float *rffbank_floats;

// Returns JSON that lists the flags of each verb, such as "clean" or "tune clean". A flag has "name", "help", "group" and
// "takes": a placeholder such as N, CH (a channel list) or FILE, or "" for a switch. Its "key" is its name in a
// spec, and "key_help" names the others in the same way. "concerns_files" says that arrays have no use for it.
char *rffbank_flags(void);

// Makes a call, and starts nothing. The request is a JSON object:
//
//   "action"   "run" does the job. "describe" only finds its layout. "open" makes a bank for rffbank_step, which is
//              calibrated on the input. "continue" passes the input through the bank that the call "bank" has opened, or with
//              "ahead" forecasts from it. "inspect" says what the input is taken for.
//   "verb"     Such as "clean" or "tune clean".
//   "spec"     Its settings by key, such as {"output": "output", "lags": 4, "array": true}. Messages then name keys.
//   "args"     In place of those two, a command line such as ["clean", "x", "--output=output", "--lags=4"], in which the
//              path x is the input array. Messages then name flags.
//   "outputs"  The paths that stand for output arrays, such as ["output"]. A report, a list of events, a checkpoint or
//              tune's settings may be one too, of bytes. Other paths are files.
//   "input"    "rows" and "columns"; "type" as NumPy spells it, such as "<f4"; "row_stride" and "column_stride" in bytes.
//              Optional: "rate" in hertz; "names" and "units"; "triggers", the columns that hold event codes;
//              "auxiliary", those that are not data; "bad", those marked as bad; "breaks", the rows that start a new run;
//              "own_rows", if the rest only start the next piece, for clean to look at; and
//              "words", which gives each column of text its list of words, into which its samples are indices.
//              A frame has more, which internal/fileio/memory lists.
//
// The size bytes at data span every sample, and that of row 0 and column 0 is at the offset first. They must stay in place
// until the call has ended or is released. A fault in the request shows in the reply.
rffbank_call rffbank_new(rffbank_text request, rffbank_bytes data, size_t size, size_t first);

// Has a path stand for some bytes: the cells of one of the input's "keys", or a file that the call reads, such as its
// "state". They must stay in place as the samples must. After the first rffbank_wait it does nothing.
void rffbank_lend(rffbank_call call, rffbank_text path, rffbank_bytes data, size_t size);

// Starts a call if need be, and waits for it for at most so many milliseconds. Returns 1 if it has ended, or else 0.
// Sets *done and *total to its progress: rows, or percent for tune.
int rffbank_wait(rffbank_call call, int milliseconds, int64_t *done, int64_t *total);

// Returns the JSON reply of a call that has ended. It has those of these keys that apply:
//
//   "notes", "warnings"   Lists of what the command would print on standard error.
//   "error"    "message", and "kind": "value" for a refusal, "file" with an "errno" or 0, "memory" or "internal".
//   "result"   What the command prints with --json. "table" is its table of scores, as text.
//   "outputs"  For each path, "rows", "type" and the "names" of its columns; "sources", the input's column that each
//              stands for, or null; and "classes", null or each column's labels, into which its samples are indices.
//   "input"    For "inspect": what the verb info would say, before it reads a row.
//   "layout"   For "describe" and "open": the fields of stream.Layout.
//   "bank"     For "open": the "names" of its output's columns, the "samples" it has stepped, "coverage", "backend",
//              "has_offsets" (float32 is too coarse for some channel), "latency" (rows by which its output is late), "detail" and "reason".
//              A reply to "continue" has only those "samples".
char *rffbank_reply(rffbank_call call);

// Hands over the samples of an output, row by row. Returns NULL unless the call has succeeded, and only gives each once.
void *rffbank_take(rffbank_call call, rffbank_text path);

// Steps a bank that a call has opened. The input is rows × the layout's channels, and the output rows × the bank's names.
// They are used where they lie, and the counts are of floats. It stops between two rows once the milliseconds have passed, and
// sets *rows to those that it did. Returns NULL, or an error as in a reply.
char *rffbank_step(rffbank_call call, rffbank_floats in, size_t in_count, float *out, size_t out_count, int milliseconds,
                   int64_t *rows);

// Writes an opened bank's checkpoint to a file, whole or not at all, or to one of the call's outputs.
// Returns NULL, or an error as in a reply.
char *rffbank_save(rffbank_call call, rffbank_text path);

// Stops a call, waits for that, and frees all that was not taken. A call that is stopped before its last row saves no file.
void rffbank_release(rffbank_call call);

// Is C's free.
void rffbank_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
