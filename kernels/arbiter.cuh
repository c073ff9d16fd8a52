// The last stage of a step: from the predictions of a channel's filters to the job's output. Each kind of
// arbiter has a kernel, in which a thread takes one output through all the rows with its state in registers.
// A warp's outputs are neighbours, so it reads and writes one stretch of each row. The twin is package
// arbiter, which explains each rule under the same name. That works in float64, and this in float32.
#pragma once

#include "arbiterchoice.cuh"
#include "arbiterfallback.cuh"
#include "arbiterrepair.cuh"
#include "entry.cuh"

// One thread's output.
struct Output {
  const Arbitration& a;
  int index;
  Plan plan;

  __device__ __forceinline__ State& state() const { return a.states[plan.first]; }
  __device__ __forceinline__ const float* values(int row) const {
    return a.values + row * a.filters + plan.first;
  }

  // Gives the output its first filter's column of a result, unless that is already in place.
  __device__ __forceinline__ void inherit(float* to, const float* from) const {
    if (to == from) return;
#pragma unroll 1
    for (int row = 0; row < a.rows; row++) to[row * a.outputs + index] = from[row * a.filters + plan.first];
  }

  // Sets each row to what `step` makes of the row's number, its target and the first filter's value. A filter
  // whose value is NaN is idle in that row, and so is its arbiter. `turn` is called for every row.
  //
  // Few arbiters run at once, so no warp hides another's wait for memory. Each row is fetched a row early.
  template <class Turn, class Step>
  __device__ __forceinline__ void eachRow(Turn turn, Step step) const {
    float comingSample = a.in[plan.target], comingValue = *values(0);
#pragma unroll 1
    for (int row = 0; row < a.rows; row++) {
      const float sample = comingSample, first = comingValue;
      if (row + 1 < a.rows) {
        comingSample = a.in[(row + 1) * a.columns + plan.target];
        comingValue = *values(row + 1);
      }
      turn(row);
      a.out[row * a.outputs + index] = first == first ? step(row, sample, first) : first;
    }
  }

  template <class Step>
  __device__ __forceinline__ void eachRow(Step step) const {
    eachRow([](int) {}, step);
  }

  __device__ __forceinline__ void pass() const { inherit(a.out, a.values); }

  __device__ __forceinline__ void fallBack() const {
    FallingBack arbiter{state().fallback};
    eachRow([&](int, float sample, float first) { return arbiter.step(sample, first, a.mode); });
    state().fallback = arbiter.state();
  }

  __device__ __forceinline__ void repair() const {
    if (a.mode == kAhead) return pass();
    Repairing arbiter{state().repair, plan.threshold};
    eachRow([&](int row, float sample, float first) {
      float score = 0;
      const float out = arbiter.step(sample, first, score);
      if (a.scores) a.scores[row * a.outputs + index] = score;
      return out;
    });
    state().repair = arbiter;
  }

  template <bool subtracts>
  __device__ __forceinline__ void choose() const {
    Selection selection{state().choice, {&state(), a.candidates + plan.first, plan.count}};
    const bool learning = a.mode == kLearning;
    selection.rivals.load();
    selection.rivals.turn(nullptr, values(0));
    eachRow([&](int row) { selection.rivals.turn(values(row), values(min(row + 1, a.rows - 1))); },
            [&](int, float sample, float) {
              if (!subtracts) return selection.predict(sample, learning);
              return a.mode == kAhead ? selection.predict(sample, false)
                                      : selection.subtract(sample, learning);
            });
    selection.store();
  }
};

#define ARBITER(name, work)                                       \
  KERNEL(arbitrate##name, kWarp, 1, ARBITRATION_PARAMETERS) {     \
    const Arbitration a{ARBITRATION_ARGUMENTS};                   \
    const int index = a.first + blockIdx.x * kWarp + threadIdx.x; \
    if (index >= a.end || a.plans[index].kind != k##name) return; \
    const Output output{a, index, a.plans[index]};                \
    output.inherit(a.scores, a.filterScores);                     \
    output.inherit(a.deviations, a.filterDeviations);             \
    output.work();                                                \
  }

ARBITER(Pass, pass)
ARBITER(FallingBack, fallBack)
ARBITER(Repairing, repair)
ARBITER(Selecting, choose<false>)
ARBITER(Subtracting, choose<true>)
