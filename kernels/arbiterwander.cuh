// Gives back the slow part of cancel's estimate where taking it does harm. Its twin is wander.go in package
// arbiter.
#pragma once

#include "abi.cuh"
#include "scalar.cuh"

struct BandParts {
  double upper, lower;
};

__device__ __forceinline__ BandParts splitLevel(Means& m, double level, double least) {
  follow(m.slower, fmax(least, kReviewRows * kSlowerRate), level - m.slower);
  follow(m.slowest, fmax(least, kReviewRows * kSlowestRate), m.slower - m.slowest);
  return {level - m.slower, m.slower - m.slowest};
}

__device__ __forceinline__ void judgeBand(Band& b, double before, double after, double rate) {
  follow(b.before, rate, before * before - b.before);
  follow(b.after, rate, after * after - b.after);
  b.due = clamp((b.after / (b.before + kNegligible) - kHarmlessRatio) / kHarmfulRise, 0.0, 1.0);
}

__device__ __forceinline__ double fadeBand(Band& b) {
  if (b.share != b.due) follow(b.share, kRestoreRate, b.due - b.share);
  return b.share;
}

__device__ __forceinline__ void reviewWander(Wander& w, double level, bool learning) {
  const double youth = kReviewRows / w.rows;
  const BandParts before = splitLevel(w.before, level + w.slow, youth),
                  after = splitLevel(w.after, level, youth);
  if (!learning) return;
  const double rate = fmax(2 * kReviewRows / (w.rows + kReviewRows), kReviewRows * kLoudnessRate);
  judgeBand(w.upper, before.upper, after.upper, rate);
  judgeBand(w.lower, before.lower, after.lower, rate);
}

__device__ __forceinline__ double restoreWander(Wander& w, double estimate, double level, bool learning) {
  follow(w.slow, kLevelRate, estimate - w.slow);
  follow(w.slower, kSlowerRate, w.slow - w.slower);
  w.rows++;
  if ((long long)w.rows % kReviewRows == 0) reviewWander(w, level, learning);
  return fadeBand(w.upper) * (w.slow - w.slower) + fadeBand(w.lower) * w.slower;
}
