// What a centred filter adds to a step. Its twin is centring.go in the reference.
#pragma once

#include "constants.cuh"
#include "means.cuh"

// The settings of one step of a rule with a matrix: λ, γ², and the ρ in the ridge's growth θρ.
// `narrowing` is the 1/u of backend.Shape.Widening.
struct Terms {
  float forget, gamma2, ridge, narrowing;
};

template <class Team, int Rows, class Means>
class Centred : public Means {
 public:
  __device__ Centred(const Team& team, const Launch& launch, const Record& record, float* shared)
      : Means(team, launch, record, shared) {}

  // Leaves z less its mean. Returns the prediction y that the model learns from, and sets `out` to the output
  // of the smoothed weights.
  template <class Model>
  __device__ __forceinline__ float predict(Team& team, const Launch& launch, const Centring& state,
                                           Model& model, float (&z)[Rows], float& out, bool& healthy) {
    const bool explained = launch.finish == kExplained;
    float mean[Rows], smooth[Rows], fromAnchor[Rows];
    this->read(team, kMean, mean);
    this->read(team, kSmooth, smooth);
    this->read(team, explained ? kRest : kMean, fromAnchor);
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      fromAnchor[r] = z[r] - fromAnchor[r];
      z[r] -= mean[r];
    }
    float sums[] = {partialDot(model.w, z), partialDot(smooth, fromAnchor), partialDot(z, z)};
    model.sum(team, launch, z, sums);
    power_ = sums[2];
    const float y = sums[0] + state.targetMean, smoothed = explained ? sums[1] : sums[1] + state.targetMean;
    healthy = isFinite(y + smoothed);
    out = healthy ? clamp(smoothed, launch.limit) : 0.0f;
    return healthy ? clamp(y, launch.limit) : 0.0f;
  }

  // Takes a target d whose error is e, and returns the terms of the step.
  __device__ __forceinline__ Terms addToMeans(const Team& team, Header& filter, bool learning,
                                              float (&z)[Rows], float d, float e) {
    Centring& state = filter.centring;
    // A first sample becomes the means, unless it is far out, and leaves nothing to learn from.
    const bool first = state.age == 0;
    const float size = first ? 1.0f : state.size, best = first ? 1.0f : state.best,
                power = first ? 0.0f : power_;
    const float width = kGammaSizes * size, width2 = width * width;

    // An outlier moves the means little, whether it is in the target or in the features.
    const float leverage = fmaf(power, reciprocal(fminf(state.age + 1, kLeverage)), 1);
    const float share = fmaxf(filter.centringRate, reciprocal(state.age + 1)) * width2 *
                        reciprocal(fmaf(e, e, width2) * squareRoot(leverage));
    const float ofRest = state.age < kRestRows ? kRestHaste * reciprocal(state.age + kRestHaste) : 0.0f;
    float mean[Rows];
    this->read(team, kMean, mean);
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      const float start = clamp(z[r], kFirstReach), nudged = fmaf(share, z[r], mean[r]);
      mean[r] = first ? start : nudged;
      z[r] = first ? 0.0f : z[r];
    }
    this->writeIf(learning, team, kMean, mean);
    approach(team, learning, kRest, mean, ofRest);

    const float start = clamp(d, kFirstReach), nudged = fmaf(share, d - state.targetMean, state.targetMean);
    const float newSize = fmaxf(fmaf(kErrorSizeRate, fminf(fabsf(e), width) - size, size), kSizeFloor);
    keepIf(learning, state.targetMean, first ? start : nudged);
    keepIf(learning, state.size, newSize);
    keepIf(learning, state.best, fminf(fmaf(best, filter.recovery, best), newSize));
    keepIf(learning, state.age, fminf(state.age + 1, kOldestAge));
    const float gamma2 = filter.gamma > 0 ? filter.gamma * filter.gamma : width2;
    return Terms{size > kStaleRatio * best ? fmaf(-2, filter.recovery, filter.forget) : filter.forget,
                 gamma2 * leverage, filter.ridge * (power + kRidgePower), 1};
  }

  // Moves the smoothed weights a share of the way to w.
  __device__ __forceinline__ void smoothWeights(const Team& team, bool learning, float share,
                                                const float (&w)[Rows]) {
    approach(team, learning, kSmooth, w, share);
  }

  __device__ __forceinline__ void reset(const Team& team, Centring& state) {
    state = Centring{};
    const float zeros[Rows] = {};
#pragma unroll 1
    for (int vector = 0; vector < kCentredVectors; vector++) this->writeIf(true, team, vector, zeros);
  }

 private:
  // Moves one of the vectors a share of the way to a goal.
  __device__ __forceinline__ void approach(const Team& team, bool learning, int vector,
                                           const float (&goal)[Rows], float share) {
    float v[Rows];
    this->read(team, vector, v);
#pragma unroll
    for (int r = 0; r < Rows; r++) v[r] = fmaf(share, goal[r] - v[r], v[r]);
    this->writeIf(learning, team, vector, v);
  }

  // z·z, from predict.
  float power_;
};
