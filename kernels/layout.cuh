// How filters lie in device memory, and what a launch is told. Package launch is the host's half.
#pragma once

#include "scalar.cuh"

// What a filter keeps about a channel that it reads.
struct Channel {
  int column;  // in Launch::in
  float centre, scale, gain;
  float variance;
  int run;
};

// The start of a filter's record.
struct alignas(16) Header {
  Channel target;
  int map;
  float forget, gamma, ridge, rate;
  float threshold2;  // the square of the threshold
  float held, decay, delta;
  unsigned resets;
};

// The parameters of every step kernel. The binding passes no structs, so they come one by one.
#define LAUNCH_PARAMETERS                                                                                    \
  float *records, float *matrices, const float *maps, int recordWords, int rule, int cosines, int features,  \
      int sources, int lags, int horizon, int change, float limit, float cosineScale, float linearScale,     \
      const float *in, float *out, float *scores, int columns, int filters, int first, int rows, int frozen, \
      int sharedWords
#define LAUNCH_ARGUMENTS                                                                                \
  records, matrices, maps, recordWords, rule, cosines, features, sources, lags, horizon, change, limit, \
      cosineScale, linearScale, in, out, scores, columns, filters, first, rows, frozen, sharedWords

struct Launch {
  // A record is a Header, a Channel for each source, the delay lines, w, and then s and p if the rule has
  // them.
  float* records;
  // Each matrix is the packed lower triangle of R/decay, padded to whole float4s.
  float* matrices;
  // A map is a row of phases and then a row of frequencies for each input, with a column for each cosine.
  const float* maps;
  int recordWords;

  int rule, cosines, features, sources, lags, horizon, change;
  float limit;
  float cosineScale;  // √(2/cosines)
  float linearScale;  // 1/√inputs

  const float* in;  // rows × columns
  float* out;       // rows × filters
  float* scores;    // null, or like out
  int columns;
  // Records and matrices go on past this many filters, to fill the last block. Those have no output.
  int filters;
  int first;  // the filter that block 0 starts at
  int rows;   // at least 1
  int frozen;
  int sharedWords;  // for each filter of a block

  __device__ int inputs() const { return max(sources, 1) * lags; }
  __device__ int lineWords() const { return inputs() + horizon - 1; }
  __device__ int matrixQuads() const { return (triangle(features) + 3) / 4; }
  __device__ const float* map(int index) const { return maps + size_t(index) * (inputs() + 1) * cosines; }
  __device__ float* matrix(int filter) const { return matrices + size_t(filter) * 4 * matrixQuads(); }
};

// The parts of one filter's record.
struct Record {
  Header* header;
  Channel* inputs;
  float* line;
  float* vectors;

  __device__ Record(const Launch& launch, int filter)
      : header(reinterpret_cast<Header*>(launch.records + size_t(filter) * launch.recordWords)),
        inputs(reinterpret_cast<Channel*>(header + 1)),
        line(reinterpret_cast<float*>(inputs + launch.sources)),
        vectors(line + launch.lineWords()) {}
};
