// Cancel's targets, one to a thread, through a batch of runs. Its twin is Targets in
// cpu/internal/reference/leak.go. A row costs float32 alone, and the choice is made once a run.
#pragma once

#include "entry.cuh"
#include "lesson.cuh"

namespace leak {

struct Pair {
  float first, second;
};

struct Target {
  const Cancellation& c;
  Column state;
  // These are in shared memory, where a row or a candidate can be picked by a variable.
  Column samples, estimates, scores;

  __device__ __forceinline__ Column standing(int k) const {
    return state.from(kStandingsAt + k * kStandingNumbers);
  }

  __device__ __forceinline__ float handicap(int k) const { return k > 0 ? c.pupils[k - 1].handicap : 0; }

  // Outputs the rows from … to−1 of a run. `in` and `out` start at the first of them.
  __device__ __forceinline__ void subtract(bound::State& guard, const float* run, int from, int to,
                                           const float* in, Column out) const {
    eachRow([&](int row) {
      if (row >= from && row < to) samples[row] = __ldg(in + size_t(row - from) * c.pitch);
    });
    Rows explained;
    explain(explained, state.from(c.mixAt), run + kFeaturesAt, c.features);
    const float level = state[kBaseAt], carry = state[kCarryAt];
    eachRow([&](int row) {
      estimates[row] = fmaf(carry, float(kRunRows - 1 - row) / kRunRows, explained[row] + level);
    });
#pragma unroll 1
    for (int row = from; row < to; row++) out[row - from] = guard.step(samples[row], estimates[row]);
  }

  __device__ __forceinline__ void endRun(const float* run, bound::State& guard) const {
    const Lesson lesson(samples, run, guard.holdsJump());
    scores[0] = lesson.power(lesson.samples);
#pragma unroll 1
    for (int k = 1; k <= c.candidates; k++) {
      const Pupil pupil = c.pupils[k - 1];
      scores[k] = lesson.teach(pupil, state.from(c.weightsAt + pupil.weight), standing(k), run);
    }
    const float* lastRow = run + kFeaturesAt + kRunRows - 1;
    const float before = mixed(lastRow, kRunRows);
    lose(lesson.count, run[kUseRateAt]);
    reshare(lesson.count, run[kUseRateAt]);
    remix();
    state[kBaseAt] *= fmaf(-kBaseRate, standing(0)[kShareAt], 1);
    state[kCarryAt] = guard.numbers[bound::kRefusalsAt] > 0 ? 0 : before - mixed(lastRow, kRunRows);
    const float base = mixed(run + kFeaturesAt + c.features * kRunRows, 1) - guard.cede();
    state[kBaseAt] = isFinite(base) ? base : 0;
  }

  __device__ __forceinline__ float leastScore() const {
    float least = scores[0];
#pragma unroll 1
    for (int k = 1; k <= c.candidates; k++) least = fminf(least, scores[k]);
    return least;
  }

  // Leaves the new regrets in the scores.
  __device__ __forceinline__ void lose(float count, float useRate) const {
    const float best = leastScore();
    float mixed = 0;
#pragma unroll 1
    for (int k = 0; k <= c.candidates; k++) {
      scores[k] = kGreatestLoss * (scores[k] - best) * reciprocal(scores[k] + best + bound::kLeast);
      mixed = fmaf(standing(k)[kShareAt], scores[k], mixed);
    }
#pragma unroll 1
    for (int k = 0; k <= c.candidates; k++) {
      const bool flattered = k > 0 && useRate == 0 && standing(k)[kUseAt] < kLeastUse;
      const float loss = flattered ? fmaxf(scores[k], mixed) : scores[k], regret = standing(k)[kRegretAt];
      scores[k] = fmaf(count, fmaf(-kRegretRate, regret, loss), regret);
    }
    const float least = leastScore();
#pragma unroll 1
    for (int k = 0; k <= c.candidates; k++)
      standing(k)[kRegretAt] = scores[k] = fminf(scores[k] - least, kGreatestRegret);
  }

  // Leaves the new shares in the scores.
  __device__ __forceinline__ void reshare(float count, float useRate) const {
#pragma unroll 1
    for (int k = 1; k <= c.candidates; k++) scores[k] += handicap(k);
    const float leader = leastScore();
    float total = 0;
#pragma unroll 1
    for (int k = 0; k <= c.candidates; k++)
      total += scores[k] = bound::square(fmaxf(kShareReach - (scores[k] - leader), 0));
#pragma unroll 1
    for (int k = 0; k <= c.candidates; k++) {
      const Column s = standing(k);
      // The leader's due must be 1 exactly when it is alone, which a reciprocal does not promise.
      const float due = scores[k] == total ? 1 : scores[k] * reciprocal(total), use = s[kUseAt];
      float share = s[kShareAt];
      share = fmaf(count * kFadeRate, due - share, share);
      keepIf(fabsf(due - share) < kFadeEnd, share, due);
      s[kShareAt] = scores[k] = share;
      s[kUseAt] = fmaf(count * useRate, share - use, use);
    }
  }

  // Returns Mix·z + Base, for a z whose numbers are `stride` apart.
  __device__ __forceinline__ float mixed(const float* z, int stride) const {
    float sum = 0;
    eachFetched(
        c.features, [&](int i) { return Pair{state[c.mixAt + i], __ldg(z + i * stride)}; },
        [&](int, Pair p) { sum = fmaf(p.first, p.second, sum); });
    return sum + state[kBaseAt];
  }

  __device__ __forceinline__ void remix() const {
#pragma unroll 1
    for (int i = 0; i < c.features; i++) state[c.mixAt + i] = 0;
#pragma unroll 1
    for (int k = 1; k <= c.candidates; k++) {
      const Pupil pupil = c.pupils[k - 1];
      const Column mix = state.from(c.mixAt + pupil.feature),
                   weights = state.from(c.weightsAt + pupil.weight);
      const float share = scores[k];
      if (share == 0) continue;
      eachFetched(
          pupil.count, [&](int i) { return fmaf(share, weights[i], mix[i]); },
          [&](int i, float sum) { mix[i] = sum; });
    }
  }
};

}  // namespace leak

KERNEL(cancelTargets, kTargetThreads, 1, CANCELLATION_PARAMETERS) {
  using namespace leak;
  const Cancellation c{CANCELLATION_ARGUMENTS};
  const int column = blockIdx.x * kTargetThreads + threadIdx.x;
  if (column >= c.targets) return;
  const Column state{c.states + column, c.pitch}, own{sharedMemory() + threadIdx.x, kTargetThreads};
  const Target target{c, state, own, own.from(kRunRows), own.from(2 * kRunRows)};

  bound::State guard;
#pragma unroll
  for (int i = 0; i < bound::kNumbers; i++) guard.numbers[i] = state[i];
  eachRow([&](int row) { target.samples[row] = state[kSamplesAt + row]; });

  const float* run = c.runs;
#pragma unroll 1
  for (int start = -c.first; start < c.rows; start += kRunRows, run += c.runLength) {
    const int from = max(-start, 0), to = min(c.rows - start, kRunRows);
    const size_t at = size_t(start + from) * c.pitch + column;
    target.subtract(guard, run, from, to, c.in + at, {c.out + at, c.pitch});
    if (to == kRunRows) target.endRun(run, guard);
  }

  // Otherwise the addresses that these were loaded from would stay in registers all along.
  const Column kept{state.first, unhoisted(c.pitch)};
  eachRow([&](int row) { kept[kSamplesAt + row] = target.samples[row]; });
#pragma unroll
  for (int i = 0; i < bound::kNumbers; i++) kept[i] = guard.numbers[i];
}
