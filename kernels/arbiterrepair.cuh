// The arbiter of clean. Its twin is repair.go in package arbiter.
#pragma once

#include "abi.cuh"
#include "distances.cuh"

// The lesser of two misses if they are to one side, and less than 0 if they are to opposite sides.
__device__ __forceinline__ float together(float a, float b) { return fmaxf(fminf(a, b), -fmaxf(a, b)); }

// A warp runs alone, and waits for every branch. So conditions are joined by & and |, which make none.
struct Repairing : Repair {
  float threshold;

  // Returns the output for a sample, and sets `score` if it is an impulse.
  __device__ __forceinline__ float step(float sample, float prediction, float& score) {
    const float fill = clamp(prediction, fminf(low, last), fmaxf(high, last));
    if (!isFinite(sample)) return fillGap(fill);
    if (known == 0) last = previous = low = high = prediction = sample;
    known = 1;
    if (++age == 3) low = high = clamp(low, fminf(sample, last), fmaxf(sample, last));

    const float change = distance(sample, last), move = distance(sample, previous);
    const float miss = fminf(distance(sample, prediction), fmaf(2, change, size));
    const float surprise = fminf(miss, change), deviation = deviationOf(sample);
    const bool impulse =
        (surprise > threshold * deviation) & isBrief(sample, miss, move) & (age > kFirstSamples);
    keepIf(impulse, score, fminf(surprise * perSize(deviation), kGreatestScore));

    const float around = fmaxf(miss, fabsf(miss2));
    keepIf((run == 0) & (fabsf(miss1) > kNewImpulse * around), recent, fminf(recent, around));
    countMiss(miss, impulse);
    watchWaves(copysignf(miss, sample - prediction));
    keepIf((move > 0) & ((move < quantum) | (quantum == 0)), quantum, move);
    previous = sample;
    recent = fmaxf(followed(recent, kRecentRate, 0), impulse ? 0 : surprise);
    run = impulse ? run + 1 : 0;
    keepIf(!impulse, low, fminf(low, fmaxf(sample, last)));
    keepIf(!impulse, high, fmaxf(high, fminf(sample, last)));
    return last = impulse ? fill : sample;
  }

  __device__ __forceinline__ float range() const { return distance(high, low); }

  // It is negative within the range.
  __device__ __forceinline__ float outside(float sample) const { return fmaxf(low - sample, sample - high); }

  __device__ __forceinline__ float fillGap(float fill) {
    if (known == 0) return kNoValue;
    recent = fminf(fmaf(kGapGrowth, recent, size), range() * 0.25f);
    miss1 = 0;
    return last = fill;
  }

  // Whether the run of impulses that a sample would join could still be one.
  __device__ __forceinline__ bool isBrief(float sample, float miss, float move) const {
    const bool turned = fminf(together(miss1, miss2), together(miss2, miss3)) < 0;
    const bool erratic = (outside(sample) > range()) & (turned | (move > kErraticShare * miss));
    return (run < kLongestImpulse) | (miss > kNewImpulse * fabsf(miss1)) | ((run < kLongestBurst) & erratic);
  }

  __device__ __forceinline__ float deviationOf(float sample) const {
    const bool implausible = outside(sample) > kRangeMargin * range();
    const bool quantised = (high > low) | (quantum <= kFlickerShare * fabsf(last));
    const float least = quantised ? kQuantumDoubt * quantum : 0;
    const float doubt = implausible ? 1 : run > 0 ? kDoubtInRun : kPlausibleDoubt;
    const float ofLate = (implausible ? kRecentDoubt / 2 : kRecentDoubt) * recent;
    const float ofWaves = implausible ? 0 : kWaveDoubt * wave3;
    return fmaxf(fmaxf(doubt * (kDeviationPerSize * size), least), fmaxf(ofLate, ofWaves));
  }

  __device__ __forceinline__ void countMiss(float miss, bool impulse) {
    keepIf(age > kFirstSamples, miss, fminf(miss, fmaxf(kMissSizes * size, 1 / kMissSizes * recent)));
    keepIf(impulse, miss, fminf(kImpulseSizes * size, kLargest));
    size = followed(size, fmaxf(reciprocal(age), kMissRate), miss);
  }

  __device__ __forceinline__ void watchWaves(float miss) {
    const float usual = kDeviationPerSize * size;
    const float m0 = fabsf(miss), m1 = fabsf(miss1), m2 = fabsf(miss2), m3 = fabsf(miss3);
    const float top = fmaxf(fmaxf(m0, m1), fmaxf(m2, m3)), least = fminf(fminf(m0, m1), fminf(m2, m3));
    const bool loud = top > threshold * usual, even = least > fmaxf(kWaveTaper * top, kWaveFloor * usual);
    const float pair = fmaxf(fmaxf(together(miss, miss1), together(miss1, miss2)), together(miss2, miss3));
    // A wave of size 0 changes none of the three largest.
    const float ended = loud ? 0 : wave;
    wave = loud ? wave : 0;
    keepIf(loud & even, wave, fmaxf(wave, fminf(top, kWavePeak * pair)));
    wave3 = kWaveDecay * fmaxf(wave3, fminf(wave2, ended));
    wave2 = kWaveDecay * fmaxf(wave2, fminf(wave1, ended));
    wave1 = kWaveDecay * fmaxf(wave1, ended);
    miss3 = miss2;
    miss2 = miss1;
    miss1 = miss;
  }
};
