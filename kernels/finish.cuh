// From a prediction to the job's output.
#pragma once

#include "abi.cuh"
#include "constants.cuh"
#include "scalar.cuh"

// A prediction in the signal's units.
__device__ __forceinline__ float uncalibrate(float y, float scale, float centre) {
  return clamp(fmaf(y, scale, centre), kLargest);
}

// `good` says that the sample is there, and is no impulse.
__device__ __forceinline__ float finish(int kind, float sample, float prediction, bool good) {
  // 0 · sample is NaN at a gap, and otherwise 0.
  const float residual = fmaf(0, sample, clamp(sample - prediction, kLargest));
  const float kept = (kind == kRepaired) & good ? sample : prediction;
  return kind == kResidual ? residual : kept;
}

// Writes a row's score and deviation, if they are wanted. `impulse` is the size of one or 0, and `variance`
// is the gauge's before the row.
__device__ __forceinline__ void report(const Launch& launch, bool writes, int result, float impulse,
                                       float variance, float scale) {
  const float deviation = squareRoot(variance);
  storeIf(writes && launch.scores, launch.scores, result, impulse * reciprocal(deviation));
  storeIf(writes && launch.deviations, launch.deviations, result, fminf(deviation * scale, kLargest));
}
