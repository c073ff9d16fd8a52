// The arbiters of identify and cancel. Their twin is choice.go in package arbiter.
#pragma once

#include "abi.cuh"
#include "scalar.cuh"

__device__ __forceinline__ void lose(Standing& s, double e, double weight) {
  follow(s.regret, 1, fmin(e * e * weight, kGreatestLoss) - kRegretRate * s.regret);
}

__device__ __forceinline__ double leave(Standing& s, double left, double reach) {
  const double e = left - s.level;
  follow(s.level, kLevelRate, clamp(e, -reach, reach));
  return e;
}

__device__ __forceinline__ double claim(double behind) {
  const double close = fmax(kShareReach - behind, 0.0);
  return close * close;
}

// One row of the choice among an output's candidates. The arrays have an element for each.
struct Contest {
  Choice& c;
  State* states;
  const Entrant* entrants;
  const float* predictions;
  int count;

  __device__ __forceinline__ double predict(double sample, bool learning) {
    const double mean = c.age == 0 ? predictions[0] : c.nothing.level, out = mix(mean);
    if (!learning || !isPresent(sample)) return out;
    const double weight = lossWeight(lastingVariance(sample - out), sample - out);
    lose(c.nothing, sample - mean, weight);
#pragma unroll 1
    for (int k = 0; k < count; k++) lose(states[k].standing, sample - predictions[k], weight);
    follow(c.nothing.level, fmax(1 / (c.age + 1), kMeanRate), sample - c.nothing.level);
    countError(sample - out);
    reshare();
    return out;
  }

  __device__ __forceinline__ double subtract(double sample, bool learning) {
    if (!isPresent(sample)) return kNoValue;
    if (c.age == 0) {
      c.level = c.nothing.level = sample;
#pragma unroll 1
      for (int k = 0; k < count; k++) states[k].standing.level = sample;
    }
    const double estimate = mix(0), out = sample - estimate;
    const double e = out - c.level, reach = kLevelDeviations * kDeviationPerSize * c.size;
    if (learning) {
      const double weight = lossWeight(usualVariance(), e);
      lose(c.nothing, leave(c.nothing, sample, reach), weight);
#pragma unroll 1
      for (int k = 0; k < count; k++)
        lose(states[k].standing, leave(states[k].standing, sample - predictions[k], reach), weight);
      align(estimate);
      reshare();
    }
    follow(c.level, kLevelRate, clamp(e, -reach, reach));
    countError(e);
    return out;
  }

  __device__ __forceinline__ double mix(double nothing) const {
    double sum = nothing;
#pragma unroll 1
    for (int k = 0; k < count; k++)
      sum += states[k].standing.share * (predictions[k] - states[k].standing.offset - nothing);
    return sum;
  }

  __device__ __forceinline__ void align(double estimate) {
    double inUse = 0;
#pragma unroll 1
    for (int k = 0; k < count; k++) inUse += states[k].standing.share;
#pragma unroll 1
    for (int k = 0; k < count; k++) {
      Standing& s = states[k].standing;
      if (s.share == 0 && entrants[k].offsetRate > 0)
        follow(s.offset, inUse * entrants[k].offsetRate, predictions[k] - s.offset - estimate);
    }
  }

  __device__ __forceinline__ static double lossWeight(double variance, double e) {
    return 1 / (variance + e * e / (kGreatestLoss - 1) + kNegligible);
  }

  __device__ __forceinline__ double usualVariance() const {
    const double usual = kDeviationPerSize * c.size;
    return usual * usual;
  }

  __device__ __forceinline__ double lastingVariance(double e) {
    const double usual = usualVariance(), variance = clamp(c.power, usual, kLastingVariances * usual);
    follow(c.power, kMeanRate, fmin(e * e, kPowerGrowth * usual) - c.power);
    return variance;
  }

  __device__ __forceinline__ void countError(double e) {
    follow(c.size, kSizeRate, (c.size > 0 ? fmin(fabs(e), kSizeGrowth * c.size) : fabs(e)) - c.size);
  }

  __device__ __forceinline__ void reshare() {
    c.age++;
    const bool young = c.age <= kYoungRows;
    if (young || (long long)c.age % kReviewRows == 0) review(young ? 1 : kReviewRows);
    const double fade = young ? fmax(2 / (c.age + 1), kFadeRate) : kFadeRate;
#pragma unroll 1
    for (int k = 0; k < count; k++) {
      Standing& s = states[k].standing;
      if (fabs(s.due - s.share) < kFadeEnd) {
        s.share = s.due;
      } else {
        follow(s.share, fade, s.due - s.share);
      }
    }
  }

  __device__ __forceinline__ void review(double rows) {
    double least = c.nothing.regret, leader = least;
#pragma unroll 1
    for (int k = 0; k < count; k++) {
      const Standing& s = states[k].standing;
      if (s.barred != 0) continue;
      least = fmin(least, s.regret);
      leader = fmin(leader, s.regret + entrants[k].handicap);
    }
    double total = claim(c.nothing.regret - leader);
#pragma unroll 1
    for (int k = 0; k < count; k++) {
      Standing& s = states[k].standing;
      s.due = (1 - s.barred) * claim(s.regret + entrants[k].handicap - leader);
      total += s.due;
    }

    const double perClaim = 1 / total, useRate = 2 * rows / (c.age + 1);
    c.nothing.regret = fmin(c.nothing.regret - least, kGreatestRegret);
#pragma unroll 1
    for (int k = 0; k < count; k++) {
      Standing& s = states[k].standing;
      s.due *= perClaim;
      follow(s.use, useRate, s.share - s.use);
      s.regret = clamp(s.regret - least, 0, kGreatestRegret);
    }
  }
};
