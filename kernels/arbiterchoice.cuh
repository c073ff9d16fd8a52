// The arbiters of identify, and of cancel where its targets share no matrix. Their twin is choice.go in
// package arbiter.
#pragma once

#include "abi.cuh"
#include "wide.cuh"

// A Standing in registers, with its Candidate and its prediction for the row in hand. Only a selection that
// subtracts has levels and offsets.
template <bool subtracts>
struct Rival {
  double level = 0, regret = 0, share = 0, due = 0, use = 0, offset = 0;
  // A barred candidate's handicap is infinite.
  float handicap = 0, prediction = 0;

  __device__ __forceinline__ void load(const Standing& s, float ownHandicap) {
    if (subtracts) level = s.level, offset = s.offset;
    regret = s.regret, share = s.share, due = s.due, use = s.use;
    handicap = exceeds(s.barred, 0) ? kMissing : ownHandicap;
  }

  __device__ __forceinline__ void store(Standing& s) const {
    if (subtracts) s.level = level, s.offset = offset;
    s.regret = regret, s.share = share, s.due = due, s.use = use;
  }

  __device__ __forceinline__ double value() const { return subtracts ? prediction - offset : prediction; }

  __device__ __forceinline__ void lose(double e, double weight) {
    regret = fma(1 - kRegretRate, regret, lesser(e * e * weight, kGreatestLoss));
  }

  __device__ __forceinline__ double leave(double left, double reach) {
    const double e = left - level;
    follow(level, kLevelRate, within(e, reach));
    return e;
  }
};

// An output's candidates. The first kHeldCandidates stay in registers, and any others in device memory.
template <bool subtracts>
struct Rivals {
  using One = Rival<subtracts>;

  State* states;
  const Candidate* candidates;
  int count;
  One held[kHeldCandidates];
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
    eachHeld(use);
#pragma unroll 1
    for (int k = kHeldCandidates; k < count; k++) {
      One rival;
      rival.load(states[k].standing, candidates[k].handicap);
      rival.prediction = predictions[k];
      use(rival, k);
      rival.store(states[k].standing);
    }
  }

  __device__ __forceinline__ void load() {
    eachHeld([&](One& r, int k) { r.load(states[k].standing, candidates[k].handicap); });
  }

  __device__ __forceinline__ void store() {
    eachHeld([&](One& r, int k) { r.store(states[k].standing); });
  }

  // Moves on to the row that was fetched last, and fetches another.
  __device__ __forceinline__ void turn(const float* row, const float* next) {
    predictions = row;
    eachHeld([&](One& r, int k) {
      r.prediction = coming[k];
      coming[k] = next[k];
    });
  }
};

__device__ __forceinline__ double claim(double behind) {
  const double close = greater(kShareReach - behind, 0);
  return close * close;
}

// A Choice in registers, with its candidates.
template <bool subtracts>
struct Selection {
  using One = Rival<subtracts>;

  Rivals<subtracts> rivals;
  One nothing;
  long long age;
  double level, size, power;

  __device__ __forceinline__ Selection(State* states, const Candidate* candidates, int count)
      : rivals{states, candidates, count} {
    const Choice& c = states->choice;
    rivals.load();
    nothing.level = c.nothing.level, nothing.regret = c.nothing.regret;
    age = c.age, level = c.level, size = c.size, power = c.power;
  }

  __device__ __forceinline__ void store() {
    Choice& c = rivals.states->choice;
    rivals.store();
    c.nothing.level = nothing.level, c.nothing.regret = nothing.regret;
    c.age = age, c.level = level, c.size = size, c.power = power;
  }

  __device__ __forceinline__ double predict(float narrow, bool learning) {
    const double mean = age == 0 ? rivals.held[0].prediction : nothing.level, out = mix(mean);
    if (!learning || !isFinite(narrow)) return out;
    const double sample = narrow, weight = lossWeight(lastingVariance(sample - out), sample - out);
    nothing.lose(sample - mean, weight);
    rivals.each([&](One& r, int) { r.lose(sample - r.prediction, weight); });
    constexpr int kMeanRows = 1 / kMeanRate;
    follow(nothing.level, age < kMeanRows ? 1 / double(int(age) + 1) : kMeanRate, sample - nothing.level);
    countError(sample - out);
    reshare();
    return out;
  }

  // The sample must be finite.
  __device__ __forceinline__ double subtract(double sample, bool learning) {
    if (age == 0) {
      level = nothing.level = sample;
      rivals.each([&](One& r, int) { r.level = sample; });
    }
    const double estimate = mix(0), out = sample - estimate;
    const double e = out - level, reach = kLevelDeviations * kDeviationPerSize * size;
    if (learning) {
      const double weight = lossWeight(usualVariance(), e);
      nothing.lose(nothing.leave(sample, reach), weight);
      rivals.each([&](One& r, int) { r.lose(r.leave(sample - r.prediction, reach), weight); });
      align(estimate);
      reshare();
    }
    follow(level, kLevelRate, within(e, reach));
    countError(e);
    return out;
  }

  __device__ __forceinline__ double mix(double ofNothing) {
    double sum = ofNothing;
    rivals.each([&](One& r, int) { sum = fma(r.share, r.value() - ofNothing, sum); });
    return sum;
  }

  __device__ __forceinline__ void align(double estimate) {
    double inUse = 0;
    rivals.each([&](One& r, int) { inUse += r.share; });
    rivals.each([&](One& r, int k) {
      const float rate = __ldg(&rivals.candidates[k].offsetRate);
      if (!exceeds(r.share, 0) && rate > 0) follow(r.offset, inUse * rate, r.value() - estimate);
    });
  }

  __device__ __forceinline__ static double lossWeight(double variance, double e) {
    return 1 / fma(e * e, 1 / (kGreatestLoss - 1), variance + kNegligible);
  }

  __device__ __forceinline__ double usualVariance() const {
    const double usual = kDeviationPerSize * size;
    return usual * usual;
  }

  __device__ __forceinline__ double lastingVariance(double e) {
    const double usual = usualVariance(), variance = lesser(greater(power, usual), kLastingVariances * usual);
    follow(power, kMeanRate, lesser(e * e, kPowerGrowth * usual) - power);
    return variance;
  }

  __device__ __forceinline__ void countError(double e) {
    const double miss = magnitude(e);
    follow(size, kSizeRate, (exceeds(size, 0) ? lesser(miss, kSizeGrowth * size) : miss) - size);
  }

  __device__ __forceinline__ void reshare() {
    const bool young = ++age <= kYoungRows;
    double fade = kFadeRate;
    if (young || age % kReviewRows == 0) {
      const double perRow = 2 / double(age + 1);
      keepIf(young, fade, greater(perRow, kFadeRate));
      review(young ? perRow : kReviewRows * perRow);
    }
    rivals.each([&](One& r, int) {
      const double rest = r.due - r.share;
      r.share = exceeds(kFadeEnd, magnitude(rest)) ? r.due : fma(fade, rest, r.share);
    });
  }

  __device__ __forceinline__ void review(double useRate) {
    double least = nothing.regret, leader = least;
    // Until the leader is known, a due holds its candidate's regret and handicap.
    rivals.each([&](One& r, int) {
      r.due = r.regret + r.handicap;
      keepIf(isFinite(r.handicap), least, lesser(least, r.regret));
      leader = lesser(leader, r.due);
    });
    double total = claim(nothing.regret - leader);
    rivals.each([&](One& r, int) { total += r.due = claim(r.due - leader); });

    const double perClaim = 1 / total;
    nothing.regret = lesser(nothing.regret - least, kGreatestRegret);
    rivals.each([&](One& r, int) {
      r.due *= perClaim;
      follow(r.use, useRate, r.share - r.use);
      r.regret = lesser(greater(r.regret - least, 0), kGreatestRegret);
    });
  }
};
