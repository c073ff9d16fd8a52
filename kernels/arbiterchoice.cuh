// The arbiters of identify, and of cancel where its targets share no matrix. Their twin is choice.go in
// package arbiter.
#pragma once

#include "abi.cuh"
#include "distances.cuh"

// What turns an error into a loss: its units, and the weight of its square in those.
struct Weight {
  float unit, ofSquare;

  // It takes the output's deviation, and its error in this row.
  __device__ __forceinline__ Weight(float deviation, float e) : unit(perSize(fmaxf(deviation, fabsf(e)))) {
    const float usual = fminf(deviation, kLargest) * unit, own = e * unit;
    ofSquare = perSize(fmaf(own * own, 1 / (kGreatestLoss - 1), usual * usual));
  }
};

// A Standing, with its Candidate and its prediction for the row in hand.
struct Rival : Standing, Candidate {
  float prediction;

  __device__ __forceinline__ void lose(float e, const Weight& weight) {
    const float scaled = e * weight.unit;
    regret += fmaf(-kRegretRate, regret, fminf(scaled * scaled * weight.ofSquare, kGreatestLoss));
  }

  __device__ __forceinline__ float leave(float left, float reach) {
    const float e = difference(left, level);
    level = clamp(fmaf(kLevelRate, clamp(e, reach), level), kLargest);
    return e;
  }
};

// An output's candidates. The first kHeldCandidates stay in registers, and any others in device memory.
struct Rivals {
  State* states;
  const Candidate* candidates;
  int count;
  Rival held[kHeldCandidates] = {};
  // These are the predictions of the row in hand, and those held of the next.
  const float* predictions = nullptr;
  float coming[kHeldCandidates] = {};

  template <class Use>
  __device__ __forceinline__ void eachHeld(Use use) {
#pragma unroll
    for (int k = 0; k < kHeldCandidates; k++)
      if (k < count) use(held[k], k);
  }

  template <class Use>
  __device__ __forceinline__ void each(Use use) {
    eachHeld([&](Rival& r, int) { use(r); });
#pragma unroll 1
    for (int k = kHeldCandidates; k < count; k++) {
      Rival rival{states[k].standing, candidates[k], predictions[k]};
      use(rival);
      states[k].standing = rival;
    }
  }

  __device__ __forceinline__ void load() {
    eachHeld([&](Rival& r, int k) { r = Rival{states[k].standing, candidates[k], 0}; });
  }

  __device__ __forceinline__ void store() {
    eachHeld([&](Rival& r, int k) { states[k].standing = r; });
  }

  // Moves on to the row that was fetched last, and fetches another.
  __device__ __forceinline__ void turn(const float* row, const float* next) {
    predictions = row;
    eachHeld([&](Rival& r, int k) {
      r.prediction = coming[k];
      coming[k] = next[k];
    });
  }
};

__device__ __forceinline__ float claim(float behind) {
  const float close = fmaxf(kShareReach - behind, 0);
  return close * close;
}

// A Choice with its candidates. Its `power` is the root of the host's, so that it has the signal's units.
struct Selection : Choice {
  Rivals rivals;
  Rival idle{nothing};

  __device__ __forceinline__ void store() {
    nothing = idle;
    rivals.states->choice = *this;
    rivals.store();
  }

  __device__ __forceinline__ float predict(float sample, bool learning) {
    const float mean = age == 0 ? rivals.held[0].prediction : clamp(idle.level + idle.offset, kLargest);
    const float mixed = mix(), left = 1 - inUse();
    const float reach = left > kLeastLeft ? kMissing : kMeanReach * size;
    const float out = clamp(fmaf(left, clamp(mean, mixed - reach, mixed + reach), mixed), kLargest);
    if (!learning || !isFinite(sample)) return out;

    const float e = difference(sample, out), fromMean = difference(sample - idle.level, idle.offset);
    const Weight weight(lastingDeviation(e), e);
    idle.lose(age == 0 ? sample - mean : fromMean, weight);
    rivals.each([&](Rival& r) { r.lose(difference(sample, r.prediction), weight); });
    idle.level = sample;
    idle.offset = followed(-fromMean, fmaxf(reciprocal(age + 1), kMeanRate), 0);
    countError(e);
    reshare();
    return out;
  }

  __device__ __forceinline__ float subtract(float sample, bool learning) {
    if (!isFinite(sample)) return kNoValue;
    if (age == 0) {
      level = idle.level = sample;
      rivals.each([&](Rival& r) { r.level = sample; });
    }
    const float estimate = mix(), out = difference(sample, estimate);
    const float e = difference(out, level), reach = kLevelDeviations * kDeviationPerSize * size;
    if (learning) {
      const Weight weight(kDeviationPerSize * size, e);
      idle.lose(idle.leave(sample, reach), weight);
      rivals.each([&](Rival& r) { r.lose(r.leave(sample - r.prediction, reach), weight); });
      align(estimate);
      reshare();
    }
    level = clamp(fmaf(kLevelRate, clamp(e, reach), level), kLargest);
    countError(e);
    return out;
  }

  __device__ __forceinline__ float mix() {
    float sum = 0;
    rivals.each([&](Rival& r) { sum = fmaf(r.share, difference(r.prediction, r.offset), sum); });
    return clamp(sum, kLargest);
  }

  __device__ __forceinline__ float inUse() {
    float sum = 0;
    rivals.each([&](Rival& r) { sum += r.share; });
    return sum;
  }

  __device__ __forceinline__ void align(float estimate) {
    const float share = inUse();
    rivals.each([&](Rival& r) {
      const float moved = fmaf(share * r.offsetRate, difference(r.prediction - r.offset, estimate), r.offset);
      keepIf(r.share == 0, r.offset, clamp(moved, kLargest));
    });
  }

  // The root of lastingVariance.
  __device__ __forceinline__ float lastingDeviation(float e) {
    const float usual = kDeviationPerSize * size;
    const float deviation = clamp(power, usual, kLastingDeviations * usual);
    const float counted = fminf(fabsf(e), kPowerGrowth * usual), unit = fmaxf(power, counted);
    const float old = power * perSize(unit), added = counted * perSize(unit);
    power = fminf(unit * squareRoot(followed(old * old, kMeanRate, added * added)), kLargest);
    return deviation;
  }

  __device__ __forceinline__ void countError(float e) {
    size = followed(size, kSizeRate, size > 0 ? fminf(fabsf(e), kSizeGrowth * size) : fabsf(e));
  }

  __device__ __forceinline__ void reshare() {
    age = age < kLastAge ? age + 1 : kLastAge + 1 - kReviewRows;
    const bool young = age <= kYoungRows;
    const float perRow = 2 * reciprocal(age + 1), reviews = age * (1.0f / kReviewRows);
    if (young | (reviews == rintf(reviews))) review(young ? perRow : kReviewRows * perRow);
    const float fade = fmaxf(perRow, kFadeRate);
    rivals.each([&](Rival& r) {
      r.share = fabsf(r.due - r.share) < kFadeEnd ? r.due : followed(r.share, fade, r.due);
    });
  }

  __device__ __forceinline__ void review(float useRate) {
    float least = idle.regret, leader = least;
    // Until the leader is known, a due holds its candidate's regret and handicap.
    rivals.each([&](Rival& r) {
      const float regret = r.barred > 0 ? kMissing : r.regret;
      r.due = regret + r.handicap;
      least = fminf(least, regret);
      leader = fminf(leader, r.due);
    });
    float total = claim(idle.regret - leader);
    rivals.each([&](Rival& r) { total += r.due = claim(r.due - leader); });

    const float perClaim = reciprocal(total);
    idle.regret = fminf(idle.regret - least, kGreatestRegret);
    rivals.each([&](Rival& r) {
      // The leader's due must be 1 exactly when it is alone, which a reciprocal does not promise.
      r.due = r.due == total ? 1 : r.due * perClaim;
      r.use = followed(r.use, useRate, r.share);
      r.regret = clamp(r.regret - least, 0, kGreatestRegret);
    });
  }
};
