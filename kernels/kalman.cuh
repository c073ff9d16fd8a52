// The Kalman rule. Its twin is kalman.go in the reference.
//
// The covariance of the weights is diag(s) − R − p pᵀ, and the matrix holds R/decay. The header's delta is
// the variance of the noise.
#pragma once

#include "centring.cuh"
#include "constants.cuh"
#include "layout.cuh"
#include "model.cuh"
#include "team.cuh"
#include "vector.cuh"

template <class Team, int Rows, class Matrix>
class KalmanFilter : public Model<Team, Rows> {
 public:
  float w[Rows];

  __device__ static int sharedWords(const Launch& launch) { return Matrix::sharedWords(launch); }

  __device__ __forceinline__ KalmanFilter(Team& team, const Launch& launch, const Record& record, int index)
      : matrix_(team, launch, index) {
    const int m = launch.features;
    loadVector(team, w, record.vectors(launch), m);
    loadVector(team, s_, record.vectors(launch) + m, m);
    loadVector(team, p_, record.vectors(launch) + 2 * m, m);
  }

  // Returns whether the covariance is still finite. A team that is not learning only keeps step with its
  // warp.
  __device__ __forceinline__ bool learn(Team& team, const Launch& launch, Header& filter, bool learning,
                                        const float (&z)[Rows], float d, float y, const Terms&) {
    const bool first = filter.delta == 0;
    const float e = d - y, v = first ? 1.0f : filter.delta;
    wander(launch, filter, learning, first, v);

    // R = λ(R + p pᵀ);  q = R z
    float decay = filter.forget * filter.decay, fold = 1;
    if (decay < kFoldBelow) {
      fold = decay;
      decay = 1;
    }
    const float weight = squareRoot(filter.forget * reciprocal(decay));
    float update[Rows], g[Rows], most[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) update[r] = weight * p_[r];
    matrix_.advance(team, launch, learning, fold, update, z, g);
    keepIf(learning, filter.decay, decay);

    // g = (diag(s) − R) z. The doubt z·g is at least what the wander has just added.
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      most[r] = s_[r] * z[r];
      g[r] = fmaf(-decay, g[r], most[r]);
    }
    float doubts[] = {partialDot(z, g), partialDot(z, most)};
    team.sum(doubts);

    // The noise includes this error, so that a large one counts for little, as under the Cauchy loss.
    const float noise = fmaxf(fmaf(kNoiseRate, fmaf(e, e, -v), v), kNoiseFloor);
    const float perR = reciprocal(fmaxf(doubts[0], kRoundingWander * doubts[1]) + noise);
    const float step = e * perR, perRoot = squareRoot(perR);
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      keepIf(learning, w[r], fmaf(step, g[r], w[r]));
      keepIf(learning, p_[r], perRoot * g[r]);
    }
    keepIf(learning, filter.delta, fminf(noise, kNoiseRise * v));
    return !learning | isFinite(doubts[0]);
  }

  __device__ __forceinline__ void reset(const Team& team, const Launch& launch) {
    matrix_.clear(team, launch);
    clearVector(w);
    clearVector(s_);
    clearVector(p_);
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        int index, bool changed) {
    if (changed) {
      const int m = launch.features;
      storeVector(team, record.vectors(launch), w, m);
      storeVector(team, record.vectors(launch) + m, s_, m);
      storeVector(team, record.vectors(launch) + 2 * m, p_, m);
    }
    matrix_.store(team, launch, index, changed);
  }

 private:
  // Adds to each weight's variance. Large weights wander most, and the two of a pair are in neighbouring
  // lanes.
  __device__ __forceinline__ void wander(const Launch& launch, const Header& filter, bool learning,
                                         bool first, float v) {
    const float floor =
        fmaf(filter.gamma * filter.gamma, fminf(v, 1), filter.rate * filter.ridge * kWanderFloor);
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      const float own = w[r] * w[r], other = __shfl_xor_sync(kWholeWarp, own, 1);
      const float square = launch.paired ? 0.5f * (own + other) : own;
      const float gained = fmaxf(fmaf(filter.rate, square, floor), kRoundingWander * s_[r]);
      keepIf(learning, s_[r], first ? filter.ridge : fmaf(filter.forget, s_[r], gained));
    }
  }

  Matrix matrix_;
  float s_[Rows], p_[Rows];
};
