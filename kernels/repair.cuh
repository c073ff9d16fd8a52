// From raw samples to what enters a delay line: calibration, and the repair of gaps and impulses.
#pragma once

#include "constants.cuh"
#include "layout.cuh"

// (sample − centre) gain, in halves so that the difference cannot overflow.
__device__ __forceinline__ float calibrate(float sample, const Source& source, float limit) {
  return clamp(fmaf(sample, 0.5f, -0.5f * source.centre) * (2 * source.gain), limit);
}

// What follows chooses between values and does not branch, so that the compiler can mix it with other work.
// A gauge stands still unless its row `counts`, and only such a row has a sample that is `present`.

// Adds a squared error to a gauge, and returns whether it is an impulse. The bound is L². A missing sample
// counts only towards the run, so that the first sample after a long gap is believed unless it is gross.
__device__ __forceinline__ bool judge(Source& gauge, bool counts, bool present, float e2, float bound,
                                      float floor) {
  const int most = e2 > kGrossSquare ? kSpentRun : kMaxRun;
  const bool outlier = e2 > bound, impulse = outlier & (gauge.run < most);
  const int longer = gauge.run + 1 >= kMaxRun ? most : gauge.run + 1;
  const int afterSample = outlier ? longer : 0, afterGap = gauge.run + (gauge.run < kMaxRun);
  keepIf(counts, gauge.run, present ? afterSample : afterGap);
  const float counted = impulse ? kImpulseShare * bound : fminf(e2, bound);
  keepIf(present, gauge.variance, fmaxf(fmaf(kGaugeRate, counted, (1 - kGaugeRate) * gauge.variance), floor));
  return present & impulse;
}

// Returns what a sample of an input channel puts in its delay line. A gap or a spike repeats the newest
// value.
__device__ __forceinline__ float feedInput(Source& input, bool counts, float sample, float newest,
                                           float threshold2, float limit) {
  const bool present = counts & isFinite(sample);
  const float u = calibrate(sample, input, limit), jump = u - newest;
  const bool spike = judge(input, counts, present, jump * jump, threshold2 * input.variance, kJumpFloor);
  return present & !spike ? u : newest;
}

// Returns what the target d puts in its delay line. A gap gets the prediction y, and an impulse gets
// y + L²/e, which nears d as |e| falls to L.
__device__ __forceinline__ float feedTarget(Header& filter, bool counts, bool present, float d, float y,
                                            bool& impulse) {
  const float e = d - y, bound = filter.threshold2 * filter.target.variance;
  impulse = judge(filter.target, counts, present, e * e, bound, kErrorFloor);
  const float mended = fmaf(bound, reciprocal(e), y), believed = impulse ? mended : d;
  const float filled = fminf(fmaxf(y, filter.held - kGapReach), filter.held + kGapReach);
  keepIf(present, filter.held, believed);
  return present ? believed : filled;
}
