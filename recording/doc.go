// Package recording streams signals from and to files, as blocks of samples × channels in constant
// memory. The formats and their rules are in docs/formats.md.
//
// A program opens its input, creates an output modelled on it, and passes blocks through:
//
//	r, err := recording.Open(in, recording.Options{})
//	defer r.Close()
//	w, err := recording.Create(out, r, recording.WriteOptions{})
//	defer w.Abort()
//	b := r.NewBlock(256)
//	for r.Read(b) == nil {    // io.EOF at the end; any other error is a fault
//		w.Write(b, result)    // as many values as b.Data
//	}
//	report, err := w.Commit()
//
// A channel has an index, its place in the file as channel lists and [Describe] count it, and a column,
// its place in a block. Only selected channels have a column.
//
// With [Options.Exact], a block also carries its samples as the file held them. The writer stores that
// original wherever the result equals the value that was read, and keeps the source's sample type.
// So a job that leaves a float32 alone leaves the int64, float64 or decimal text behind it alone too.
//
// A program that filters a table calls [Reader.PlaceByTime] before it reads, so that an absent row is a gap, and
// [Reader.Centre], so that a channel far from zero keeps its digits. A Writer undoes both.
//
// A block holds all that the writer needs from the reader, so one goroutine may Read while another
// Writes other blocks. The Reader must stay open until the Writer has committed.
//
// Messages name the flags of the rffbank command. Each option's comment gives its flag.
package recording
