// The last step of cancel, in one thread's registers. Its twin is package bound, which explains each rule
// under the same name.
#pragma once

#include "scalar.cuh"

namespace bound {

__device__ __forceinline__ float square(float v) { return v * v; }

struct State {
  // They are only ever indexed by constants, and so stay in registers.
  float numbers[kNumbers];

  __device__ __forceinline__ float step(float sample, float estimate) {
    if (!isFinite(sample)) return sample - sample;
    estimate = isFinite(estimate) ? clamp(estimate, kGreatest) : 0;
    float& rows = numbers[kRowsAt];
    keepIf(rows == 0, numbers[kOriginAt], clamp(sample, kGreatest));
    const float judged = clamp(sample, kGreatest) - numbers[kOriginAt];
    rows = fminf(rows + 1, 1 / kMeanRate);
    const float rate = reciprocal(rows);

    const float taken = withinCredit(judged, withoutNewWave(judged, estimate), rate);
    numbers[kLastAt] = taken;
    follow<kLevelAt>(judged, taken, fmaxf(rate, kLevelRate));
    follow<kTrendAt>(judged, taken, fmaxf(rate, kTrendRate));
    follow<kMeanAt>(judged, taken, rate);
    judgeSlowPart();
    moveOffset(estimate, taken);
    return clamp(sample - taken, kLargest);
  }

  // Those of the input and of the output from some means.
  struct Distances {
    float before, after;
  };

  template <int kMeans>
  __device__ __forceinline__ Distances distances(float sample, float taken) const {
    const float before = sample - numbers[kMeans];
    return {before, before - (taken - numbers[kMeans + 1])};
  }

  __device__ __forceinline__ float withoutNewWave(float sample, float estimate) {
    const auto wave = [&](float taken) { return fabsf(distances<kLevelAt>(sample, taken).after); };
    float &envelope = numbers[kEnvelopeAt], &usual = numbers[kUsualAt];
    const float own = fabsf(sample - numbers[kLevelAt]);
    envelope = fmaxf(own, kEnvelopeKeep * envelope);
    const float last = numbers[kLastAt], believed = estimate - numbers[kOffsetAt];
    const float jump = fmaxf(kJumpRatio * fmaxf(wave(last), own), kJumpUsuals * usual);
    const float tallest = fminf(kTallestWave * envelope, jump);
    float taken = numbers[kLevelAt + 1];
    keepIf(wave(last) <= tallest, taken, last);
    keepIf(wave(estimate) <= tallest, taken, estimate);
    keepIf(wave(believed) <= tallest, taken, believed);
    const bool refused = fminf(wave(estimate), wave(believed)) > tallest;
    numbers[kRefusalsAt] = refused ? fminf(numbers[kRefusalsAt] + 1, 2) : 0;
    usual = fmaf(kUsualRate, wave(taken) - usual, usual);
    return taken;
  }

  __device__ __forceinline__ float withinCredit(float sample, float taken, float rate) {
    const auto [before, after] = distances<kMeanAt>(sample, taken);
    const float faded = kPeakKeep * numbers[kPeakAt];
    const float peak = numbers[kPeakAt] = fmaxf(fmaxf(fabsf(before), faded), kLeast);
    const float perPeak = reciprocal(peak);
    const float kept = square(faded * perPeak), added = square(before * perPeak);
    numbers[kSquaresAt] = fmaf(1 - rate, added, kept * numbers[kSquaresAt]);
    const float credit = kept * numbers[kCreditAt], earned = kLoudest * added;

    const float allowed = clamp(after, peak * squareRoot(fmaf(kSpendRate, credit, earned)));
    numbers[kCreditAt] = fmaxf(fmaf(1 - rate, earned - square(allowed * perPeak), credit), 0);
    return taken + (after - allowed);
  }

  template <int kMeans>
  __device__ __forceinline__ void follow(float sample, float taken, float rate) {
    numbers[kMeans] = fmaf(rate, sample - numbers[kMeans], numbers[kMeans]);
    numbers[kMeans + 1] = fmaf(rate, taken - numbers[kMeans + 1], numbers[kMeans + 1]);
  }

  __device__ __forceinline__ void judgeSlowPart() {
    const Distances slow = distances<kTrendAt>(numbers[kLevelAt], numbers[kLevelAt + 1]);
    const float before = fabsf(slow.before), after = fabsf(slow.after);
    const float faint = fmaf(kFaintShare, numbers[kEnvelopeAt], kLeast);
    const float harm = fmaf(-kHarmlessRatio, before, after) * reciprocal(after + before + faint);
    numbers[kDoubtAt] = fminf(fmaxf(fmaf(kDoubtRate, harm, numbers[kDoubtAt]), kLeastDoubt), 1);
  }

  __device__ __forceinline__ void moveOffset(float estimate, float taken) {
    if (numbers[kRefusalsAt] == 1) return;
    const float offset = estimate - taken, distance = estimate - numbers[kMeanAt + 1];
    const float doubt = numbers[kDoubtAt], shown = fminf(fmaxf(distance, fminf(offset, 0)), fmaxf(offset, 0));
    numbers[kOffsetAt] = doubt > 0 ? fmaf(kOffsetRate * square(doubt), distance - offset, offset) : shown;
  }

  __device__ __forceinline__ float cede() {
    const float ceded = numbers[kDoubtAt] > 0 ? kCededShare * numbers[kOffsetAt] : 0;
    numbers[kOffsetAt] -= ceded;
    return ceded;
  }

  __device__ __forceinline__ bool holdsJump() const {
    return numbers[kDoubtAt] <= 0 && fabsf(numbers[kOffsetAt]) > kJumpUsuals * numbers[kUsualAt];
  }
};

}  // namespace bound
