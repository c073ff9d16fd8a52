// The conjugate gradient rules: one step a sample, in the order of the reference.
//
// The matrix holds R/decay, so that forgetting is one multiplication a step and not one an element.
#pragma once

#include "search.cuh"

template <class Team, int Rows, class Matrix>
class ConjugateGradient : public Search<Team, Rows> {
 public:
  __device__ static int sharedWords(const Launch& launch) { return Matrix::sharedWords(launch); }

  __device__ __forceinline__ ConjugateGradient(Team& team, const Launch& launch, const Record& record,
                                               int index)
      : matrix_(team, launch, index) {
    this->load(team, launch, record);
  }

  // Returns whether s·s is still finite. A team that is not learning only keeps step with its warp.
  __device__ __forceinline__ bool learn(Team& team, const Launch& launch, Header& filter, bool learning,
                                        const float (&z)[Rows], float d, float y, const Terms& terms) {
    const auto& p = this->p;
    const float e = d - y, theta = sampleWeight(launch, terms, e);

    // R = λR + θ z zᵀ;  q = R p
    float decay = terms.forget * filter.decay, fold = 1;
    if (decay < kFoldBelow) {
      fold = decay;
      decay = 1;
    }
    const float weight = squareRoot(theta * reciprocal(decay));
    float v[Rows], q[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) v[r] = weight * z[r];
    matrix_.advance(team, launch, learning, fold, v, p, q);
#pragma unroll
    for (int r = 0; r < Rows; r++) q[r] *= decay;
    if (learning) filter.decay = decay;

    float sums[] = {partialDot(p, q), partialDot(p, p), partialDot(this->s, p)};
    team.sum(sums);
    return this->advance(team, filter, learning, terms, theta, e, z, q, Along{sums[0], sums[1], sums[2]});
  }

  __device__ __forceinline__ void reset(const Team& team, const Launch& launch) {
    matrix_.clear(team, launch);
    this->clear();
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        int index, bool changed) const {
    if (changed) this->save(team, launch, record);
    matrix_.store(team, launch, index, changed);
  }

 private:
  Matrix matrix_;
};
