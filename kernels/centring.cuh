// What a centred filter adds to a step. Its twin is centring.go in the reference.
//
// Its three vectors stay in the record. Each thread reads and writes only its own elements, so they need no
// sync, and they cost the other filters of a kernel no registers.
#pragma once

#include "constants.cuh"
#include "layout.cuh"
#include "vector.cuh"

// The settings of one step of a rule with a matrix: λ, γ², and the ρ in the ridge's growth θρ.
// `narrowing` is the 1/u of backend.Shape.Widening.
struct Terms {
  float forget, gamma2, ridge, narrowing;
};

template <class Team, int Rows>
class Centred {
 public:
  __device__ __forceinline__ Centred(const Team& team, const Launch& launch, const Record& record)
      : mean_(record.centredVectors(launch) + team.rank), features_(launch.features), rank_(team.rank) {}

  // Leaves z less its mean. Returns the prediction y that the model learns from, and sets `out` to the output
  // of the smoothed weights.
  __device__ __forceinline__ float predict(Team& team, const Launch& launch, const Centring& state,
                                           const float (&w)[Rows], float (&z)[Rows], float& out,
                                           bool& healthy) const {
    const bool explained = launch.finish == kExplained;
    const float* anchor = explained ? rest() : mean_;
    float sums[] = {0, 0};
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      if (!has(r)) continue;
      sums[1] = fmaf(smooth()[at(r)], z[r] - anchor[at(r)], sums[1]);
      z[r] -= mean_[at(r)];
      sums[0] = fmaf(w[r], z[r], sums[0]);
    }
    team.sum(sums);
    const float y = sums[0] + state.targetMean, smoothed = explained ? sums[1] : sums[1] + state.targetMean;
    healthy = isFinite(y + smoothed);
    out = healthy ? clamp(smoothed, launch.limit) : 0.0f;
    return healthy ? clamp(y, launch.limit) : 0.0f;
  }

  // Takes a target d whose error is e, and returns the terms of the step.
  __device__ __forceinline__ Terms addToMeans(Team& team, Header& filter, bool learning, float (&z)[Rows],
                                              float d, float e) const {
    Centring& state = filter.centring;
    const bool first = state.age == 0;
    const float size = first ? 1.0f : state.size, best = first ? 1.0f : state.best;
    const float width = kGammaSizes * size, width2 = width * width;

    // A first sample becomes the means, unless it is far out, and leaves nothing to learn from.
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      if (!first || !learning || !has(r)) continue;
      mean_[at(r)] = clamp(z[r], kFirstReach);
      z[r] = 0;
    }
    float power[] = {partialDot(z, z)};
    team.sum(power);

    // An outlier moves the means little, whether it is in the target or in the features.
    const float leverage = fmaf(power[0], reciprocal(fminf(state.age + 1, kLeverage)), 1);
    const float share = fmaxf(filter.centringRate, reciprocal(state.age + 1)) * width2 *
                        reciprocal(fmaf(e, e, width2) * squareRoot(leverage));
    const float ofRest = state.age < kRestRows ? kRestHaste * reciprocal(state.age + kRestHaste) : 0.0f;
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      if (!learning || !has(r)) continue;
      const float moved = fmaf(share, z[r], mean_[at(r)]);
      mean_[at(r)] = moved;
      rest()[at(r)] = fmaf(ofRest, moved - rest()[at(r)], rest()[at(r)]);
    }

    if (learning) {
      state.targetMean = first ? clamp(d, kFirstReach) : fmaf(share, d - state.targetMean, state.targetMean);
      state.size = fmaxf(fmaf(kErrorSizeRate, fminf(fabsf(e), width) - size, size), kSizeFloor);
      state.best = fminf(fmaf(best, filter.recovery, best), state.size);
      state.age = fminf(state.age + 1, kOldestAge);
    }
    const float gamma2 = filter.gamma > 0 ? filter.gamma * filter.gamma : width2;
    return Terms{size > kStaleRatio * best ? fmaf(-2, filter.recovery, filter.forget) : filter.forget,
                 gamma2 * leverage, filter.ridge * (power[0] + kRidgePower), 1};
  }

  // Moves the smoothed weights a share of the way to w.
  __device__ __forceinline__ void smoothWeights(float share, const float (&w)[Rows]) const {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      if (has(r)) smooth()[at(r)] = fmaf(share, w[r] - smooth()[at(r)], smooth()[at(r)]);
    }
  }

  __device__ __forceinline__ void reset(Centring& state) const {
    state = Centring{};
#pragma unroll 1
    for (int i = 0; i < features_ - rank_; i += Team::kSize) mean_[i] = rest()[i] = smooth()[i] = 0;
  }

 private:
  __device__ static int at(int r) { return r * Team::kSize; }
  __device__ bool has(int r) const { return at(r) < features_ - rank_; }
  __device__ float* rest() const { return mean_ + features_; }
  __device__ float* smooth() const { return mean_ + 2 * features_; }

  float* mean_;
  int features_, rank_;
};
