// The arbiter of clean. Its twin is repair.go in package arbiter.
#pragma once

#include "abi.cuh"
#include "scalar.cuh"

__device__ __forceinline__ double fillGap(Repair& s, double fill) {
  if (s.known == 0) return kNoValue;
  s.recent = fmin(kGapGrowth * s.recent + s.size, (s.high - s.low) / 4);
  s.miss1 = 0;
  s.last = fill;
  return fill;
}

__device__ __forceinline__ double deviationOf(const Repair& s, double sample) {
  const double usual = kDeviationPerSize * s.size, margin = kRangeMargin * (s.high - s.low);
  const bool quantised = s.high > s.low || s.quantum <= kFlickerShare * fabs(s.last);
  const double least = quantised ? kQuantumDoubt * s.quantum : 0;
  if (sample < s.low - margin || sample > s.high + margin)
    return fmax(fmax(usual, least), kRecentDoubt / 2 * s.recent);
  const double doubt = s.run > 0 ? kDoubtInRun : kPlausibleDoubt;
  return fmax(fmax(doubt * usual, least), fmax(kRecentDoubt * s.recent, kWaveDoubt * s.wave3));
}

__device__ __forceinline__ bool isErratic(const Repair& s, double sample, double miss) {
  const bool turned = s.miss1 * s.miss2 < 0 || s.miss2 * s.miss3 < 0;
  const bool far = sample < 2 * s.low - s.high || sample > 2 * s.high - s.low;
  return far && (turned || fabs(sample - s.previous) > kErraticShare * miss);
}

__device__ __forceinline__ void countMiss(Repair& s, double miss, bool impulse) {
  if (impulse) {
    miss = kImpulseSizes * s.size;
  } else if (s.age > kFirstSamples) {
    miss = fmin(miss, fmax(kMissSizes * s.size, s.recent / kMissSizes));
  }
  follow(s.size, s.age * kMissRate < 1 ? 1 / s.age : kMissRate, miss - s.size);
}

__device__ __forceinline__ double together(double a, double b) {
  return fmax(fmax(fmin(a, b), -fmax(a, b)), 0.0);
}

__device__ __forceinline__ void watchWaves(Repair& s, double miss, double threshold) {
  const double usual = kDeviationPerSize * s.size;
  const double m0 = fabs(miss), m1 = fabs(s.miss1), m2 = fabs(s.miss2), m3 = fabs(s.miss3);
  const double top = fmax(fmax(m0, m1), fmax(m2, m3));
  if (top > threshold * usual) {
    if (fmin(fmin(m0, m1), fmin(m2, m3)) > fmax(kWaveTaper * top, kWaveFloor * usual)) {
      const double pair =
          fmax(together(miss, s.miss1), fmax(together(s.miss1, s.miss2), together(s.miss2, s.miss3)));
      s.wave = fmax(s.wave, fmin(top, kWavePeak * pair));
    }
  } else if (s.wave > 0) {
    s.wave3 = fmax(s.wave3, fmin(s.wave2, s.wave));
    s.wave2 = fmax(s.wave2, fmin(s.wave1, s.wave));
    s.wave1 = fmax(s.wave1, s.wave);
    s.wave = 0;
  }
  if (s.wave1 > kNegligible) {
    s.wave1 *= kWaveDecay;
    s.wave2 *= kWaveDecay;
    s.wave3 *= kWaveDecay;
  }
  s.miss3 = s.miss2;
  s.miss2 = s.miss1;
  s.miss1 = miss;
}

// Returns the output for a sample, and sets `score` if it is an impulse.
__device__ __forceinline__ double repairSample(Repair& s, double sample, double prediction, double threshold,
                                               double& score) {
  const double fill = clamp(prediction, fmin(s.low, s.last), fmax(s.high, s.last));
  if (!isPresent(sample)) return fillGap(s, fill);
  if (s.known == 0) {
    s.known = 1;
    s.last = s.previous = s.low = s.high = prediction = sample;
  }
  s.age++;
  if (s.age == 3) s.low = s.high = clamp(s.low, fmin(sample, s.last), fmax(sample, s.last));

  const double change = fabs(sample - s.last), miss = fmin(fabs(sample - prediction), 2 * change + s.size);
  const double surprise = fmin(miss, change), deviation = deviationOf(s, sample);
  const bool brief = s.run < kLongestImpulse || miss > kNewImpulse * fabs(s.miss1) ||
                     (s.run < kLongestBurst && isErratic(s, sample, miss));
  const bool impulse = surprise > threshold * deviation && brief && s.age > kFirstSamples;

  const double around = fmax(miss, fabs(s.miss2));
  if (s.run == 0 && fabs(s.miss1) > kNewImpulse * around) s.recent = fmin(s.recent, around);
  countMiss(s, miss, impulse);
  watchWaves(s, copysign(miss, sample - prediction), threshold);
  const double move = fabs(sample - s.previous);
  if (move > 0 && (move < s.quantum || s.quantum == 0)) s.quantum = move;
  s.previous = sample;
  follow(s.recent, -kRecentRate, s.recent);
  if (impulse) {
    s.run++;
    s.last = fill;
    score = fmin(surprise / fmax(deviation, kNegligible), kGreatestScore);
    return fill;
  }
  s.run = 0;
  s.recent = fmax(s.recent, surprise);
  s.low = fmin(s.low, fmax(sample, s.last));
  s.high = fmax(s.high, fmin(sample, s.last));
  s.last = sample;
  return sample;
}
