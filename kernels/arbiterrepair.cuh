// The arbiter of clean. Its twin is repair.go in package arbiter.
#pragma once

#include "abi.cuh"
#include "wide.cuh"

__device__ __forceinline__ float clamp(float v, float low, float high) { return fminf(fmaxf(v, low), high); }

// The lesser of two misses if they are to one side, and less than 0 if they are to opposite sides.
__device__ __forceinline__ double together(double a, double b) {
  return withSignOf(doubleOf(bitsOf(a) ^ bitsOf(b)), lesser(magnitude(a), magnitude(b)));
}

__device__ __forceinline__ bool areOpposite(double a, double b) {
  return ((bitsOf(a) ^ bitsOf(b)) < 0) & exceeds(magnitude(together(a, b)), 0);
}

// A Repair in registers. Samples are floats and counts are integers, which loses nothing.
//
// A warp runs alone, and waits for every branch. So conditions are joined by & and |, which make none.
struct Repairing {
  long long age;
  int run;
  bool known;
  float last, previous, low, high;
  double size, recent, quantum, miss1, miss2, miss3, wave, wave1, wave2, wave3;
  double threshold;

  __device__ __forceinline__ Repairing(const Repair& s, float threshold)
      : age(s.age),
        run(s.run),
        known(s.known != 0),
        last(s.last),
        previous(s.previous),
        low(s.low),
        high(s.high),
        size(s.size),
        recent(s.recent),
        quantum(s.quantum),
        miss1(s.miss1),
        miss2(s.miss2),
        miss3(s.miss3),
        wave(s.wave),
        wave1(s.wave1),
        wave2(s.wave2),
        wave3(s.wave3),
        threshold(threshold) {}

  __device__ __forceinline__ Repair state() const {
    return {double(age), double(known), last,  previous, low,  high,  size,  recent, quantum,
            double(run), miss1,         miss2, miss3,    wave, wave1, wave2, wave3};
  }

  // Returns the output for a sample, and sets `score` if it is an impulse.
  __device__ __forceinline__ float step(float sample, float prediction, float& score) {
    const float fill = clamp(prediction, fminf(low, last), fmaxf(high, last));
    if (!isFinite(sample)) return fillGap(fill);
    if (!known) last = previous = low = high = prediction = sample;
    known = true;
    if (++age == 3) low = high = clamp(low, fminf(sample, last), fmaxf(sample, last));

    const double error = double(sample) - prediction, change = magnitude(double(sample) - last);
    const double move = magnitude(double(sample) - previous);
    const double miss = lesser(magnitude(error), fma(2.0, change, size)), surprise = lesser(miss, change);
    // No deviation is below the size, so most samples need none worked out.
    const bool impulse = exceeds(surprise, threshold * size) && judge(sample, miss, move, surprise, score);

    const double around = greater(miss, magnitude(miss2));
    keepIf((run == 0) & exceeds(magnitude(miss1), kNewImpulse * around), recent, lesser(recent, around));
    countMiss(miss, impulse);
    watchWaves(withSignOf(error, miss));
    keepIf(exceeds(move, 0) & (exceeds(quantum, move) | !exceeds(quantum, 0)), quantum, move);
    previous = sample;
    follow(recent, -kRecentRate, recent);
    run = impulse ? run + 1 : 0;
    keepIf(!impulse, recent, greater(recent, surprise));
    keepIf(!impulse, low, fminf(low, fmaxf(sample, last)));
    keepIf(!impulse, high, fmaxf(high, fminf(sample, last)));
    return last = impulse ? fill : sample;
  }

  __device__ __forceinline__ double range() const { return double(high) - low; }

  __device__ __forceinline__ float fillGap(float fill) {
    if (!known) return kNoValue;
    recent = lesser(fma(kGapGrowth, recent, size), range() / 4);
    miss1 = 0;
    return last = fill;
  }

  // Tells whether a surprise is an impulse, and if so sets its score.
  __device__ __forceinline__ bool judge(float sample, double miss, double move, double surprise,
                                        float& score) const {
    // It is negative within the range.
    const double outside = sample < low ? double(low) - sample : double(sample) - high;
    const double deviation = deviationOf(exceeds(outside, kRangeMargin * range()));
    const bool turned = areOpposite(miss1, miss2) | areOpposite(miss2, miss3);
    const bool erratic = exceeds(outside, range()) & (turned | exceeds(move, kErraticShare * miss));
    const bool brief = (run < kLongestImpulse) | exceeds(miss, kNewImpulse * magnitude(miss1)) |
                       ((run < kLongestBurst) & erratic);
    if (!(exceeds(surprise, threshold * deviation) & brief & (age > kFirstSamples))) return false;
    score = lesser(surprise / greater(deviation, kNegligible), kGreatestScore);
    return true;
  }

  __device__ __forceinline__ double deviationOf(bool implausible) const {
    const bool quantised = (high > low) | !exceeds(quantum, kFlickerShare * magnitude(double(last)));
    const double least = (quantised ? kQuantumDoubt : 0) * quantum;
    const double doubt = implausible ? 1 : run > 0 ? kDoubtInRun : kPlausibleDoubt;
    const double ofLate = (implausible ? kRecentDoubt / 2 : kRecentDoubt) * recent;
    const double ofWaves = (implausible ? 0 : kWaveDoubt) * wave3;
    return greater(greater(doubt * (kDeviationPerSize * size), least), greater(ofLate, ofWaves));
  }

  __device__ __forceinline__ void countMiss(double miss, bool impulse) {
    constexpr int kMissRows = 1 / kMissRate;
    const double most = greater(kMissSizes * size, 1 / kMissSizes * recent);
    keepIf(age > kFirstSamples, miss, lesser(miss, most));
    keepIf(impulse, miss, kImpulseSizes * size);
    follow(size, age < kMissRows ? 1 / double(int(age)) : kMissRate, miss - size);
  }

  __device__ __forceinline__ void watchWaves(double miss) {
    const double usual = kDeviationPerSize * size;
    const double m0 = magnitude(miss), m1 = magnitude(miss1), m2 = magnitude(miss2), m3 = magnitude(miss3);
    const double top = greater(greater(m0, m1), greater(m2, m3));
    const bool loud = exceeds(top, threshold * usual);
    const bool even =
        exceeds(lesser(lesser(m0, m1), lesser(m2, m3)), greater(kWaveTaper * top, kWaveFloor * usual));
    const double pair =
        greater(greater(greater(0, together(miss, miss1)), together(miss1, miss2)), together(miss2, miss3));
    // A wave of size 0 changes none of the three largest.
    const double ended = loud ? 0 : wave;
    wave = loud ? wave : 0;
    keepIf(loud & even, wave, greater(wave, lesser(top, kWavePeak * pair)));
    wave3 = greater(wave3, lesser(wave2, ended));
    wave2 = greater(wave2, lesser(wave1, ended));
    wave1 = greater(wave1, ended);
    const double decay = exceeds(wave1, kNegligible) ? kWaveDecay : 1;
    wave1 *= decay;
    wave2 *= decay;
    wave3 *= decay;
    miss3 = miss2;
    miss2 = miss1;
    miss1 = miss;
  }
};
