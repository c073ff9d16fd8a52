// From raw samples to what enters a delay line: calibration, and the repair of gaps and impulses.
#pragma once

#include "constants.cuh"
#include "layout.cuh"

// (sample − centre) gain, in halves so that the difference cannot overflow.
__device__ __forceinline__ float calibrate(float sample, const Source& source, float limit) {
  return clamp(fmaf(sample, 0.5f, -0.5f * source.centre) * (2 * source.gain), limit);
}

// Missing samples count towards the run, so that the first sample after a long gap is believed unless it is
// gross.
__device__ __forceinline__ void countGap(Source& gauge) {
  if (gauge.run < kMaxRun) ++gauge.run;
}

// Adds a squared error to a gauge, and returns whether it is an impulse. The bound is L².
__device__ __forceinline__ bool judge(Source& gauge, float e2, float bound, float floor) {
  const int most = e2 > kGrossSquare ? kSpentRun : kMaxRun;
  const bool outlier = e2 > bound, impulse = outlier && gauge.run < most;
  gauge.run = gauge.run + 1 >= kMaxRun ? most : gauge.run + 1;
  if (!outlier) gauge.run = 0;
  const float counted = impulse ? kImpulseShare * bound : fminf(e2, bound);
  gauge.variance = fmaxf(fmaf(kGaugeRate, counted, (1 - kGaugeRate) * gauge.variance), floor);
  return impulse;
}

// Returns what a sample of an input channel puts in its delay line. A gap or a spike repeats the newest
// value.
__device__ __forceinline__ float feedInput(Source& input, float sample, float newest, float threshold2,
                                           float limit) {
  if (!isFinite(sample)) {
    countGap(input);
    return newest;
  }
  const float u = calibrate(sample, input, limit), jump = u - newest;
  return judge(input, jump * jump, threshold2 * input.variance, kJumpFloor) ? newest : u;
}

// Returns what the target d puts in its delay line. A gap gets the prediction y, and an impulse gets
// y + L²/e, which nears d as |e| falls to L. It sets `impulse` to |e| if there is one.
__device__ __forceinline__ float feedTarget(Header& filter, float d, float y, bool present, float& impulse) {
  if (!present) {
    countGap(filter.target);
    return fminf(fmaxf(y, filter.held - kGapReach), filter.held + kGapReach);
  }
  const float e = d - y, bound = filter.threshold2 * filter.target.variance;
  if (judge(filter.target, e * e, bound, kErrorFloor)) {
    d = fmaf(bound, reciprocal(e), y);
    impulse = fabsf(e);
  }
  filter.held = d;
  return d;
}
