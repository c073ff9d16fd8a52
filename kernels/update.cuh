// The conjugate gradient rules: one step a sample towards (R + δI) w = b, where s = b − (R + δI) w.
//
// The matrix holds R/decay, so that forgetting is one multiplication a step and not one an element.
#pragma once

#include "centring.cuh"
#include "constants.cuh"
#include "layout.cuh"
#include "vector.cuh"

template <class Team, int Rows, class Matrix>
class ConjugateGradient {
 public:
  float w[Rows];

  __device__ static int sharedWords(const Launch& launch) { return Matrix::sharedWords(launch); }

  __device__ __forceinline__ ConjugateGradient(Team& team, const Launch& launch, const Record& record,
                                               int index)
      : matrix_(team, launch, index) {
    const int m = launch.features;
    loadVector(team, w, record.vectors(launch), m);
    loadVector(team, s_, record.vectors(launch) + m, m);
    loadVector(team, p_, record.vectors(launch) + 2 * m, m);
    // This is summed just as learn sums s'·s', so it does not matter where a launch begins.
    float ss[] = {partialDot(s_, s_)};
    team.sum(ss);
    ss_ = ss[0];
  }

  // Returns whether s·s is still finite. A team that is not learning only keeps step with its warp.
  __device__ __forceinline__ bool learn(Team& team, const Launch& launch, Header& filter, bool learning,
                                        const float (&z)[Rows], float d, float y, const Terms& terms) {
    const float e = d - y, lambda = terms.forget;
    const float theta =
        launch.rule == kCauchy ? 2 * reciprocal(fmaf(e * terms.narrowing, e, terms.gamma2)) : 1.0f;

    // R = λR + θ z zᵀ;  q = R p
    float decay = lambda * filter.decay, fold = 1;
    if (decay < kFoldBelow) {
      fold = decay;
      decay = 1;
    }
    const float weight = squareRoot(theta * reciprocal(decay));
    float v[Rows], q[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) v[r] = weight * z[r];
    matrix_.advance(team, launch, learning, fold, v, p_, q);
#pragma unroll
    for (int r = 0; r < Rows; r++) q[r] *= decay;

    // The ridge grows by θρ, or by enough to outweigh a negative curvature along p, or the rounding errors
    // that come with a large one.
    float before[] = {partialDot(p_, q), partialDot(p_, p_), partialDot(s_, p_)};
    team.sum(before);
    const float pRp = before[0], pp = before[1], sp = before[2];
    const float kept = lambda * filter.delta;
    float a = theta * terms.ridge;
    if (pp > kTiny) {
      const float curvature = pRp * reciprocal(pp);
      a = fmaxf(a, fmaf(curvature < 0 ? -2 : kRidgeShare * filter.ridge, curvature, -kept));
    }
    const float delta = kept + a, pq = fmaf(delta, pp, pRp);
    const float alpha = pq > kTiny ? sp * reciprocal(pq) : 0.0f;

    // s' = λs − α (q + δp) + θ e z − a w
    float s[Rows], change[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      s[r] = fmaf(-a, w[r], fmaf(theta * e, z[r], fmaf(-alpha, fmaf(delta, p_[r], q[r]), lambda * s_[r])));
      change[r] = s[r] - s_[r];
    }
    float after[] = {partialDot(s, s), partialDot(s, change)};
    team.sum(after);
    const float next = after[0], turn = after[1];

    // The direction restarts at s when the old one would swamp it.
    const float b = turn * reciprocal(ss_);
    const float beta = ss_ > kTiny && pq > kTiny && b * pp * b <= kRestartRatio * next ? b : 0.0f;

    if (!learning) return true;
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      w[r] = fmaf(alpha, p_[r], w[r]);
      s_[r] = s[r];
      p_[r] = fmaf(beta, p_[r], s[r]);
    }
    ss_ = next;
    filter.decay = decay;
    filter.delta = delta;
    return isFinite(next);
  }

  __device__ __forceinline__ void reset(const Team& team, const Launch& launch) {
    matrix_.clear(team, launch);
    clearVector(w);
    clearVector(s_);
    clearVector(p_);
    ss_ = 0;
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        int index, bool changed) const {
    const int m = launch.features;
    if (changed) {
      storeVector(team, record.vectors(launch), w, m);
      storeVector(team, record.vectors(launch) + m, s_, m);
      storeVector(team, record.vectors(launch) + 2 * m, p_, m);
    }
    matrix_.store(team, launch, index, changed);
  }

 private:
  Matrix matrix_;
  float s_[Rows], p_[Rows];
  float ss_;
};
