// The step of update.cuh, in an order that waits for two rounds of sums and not three.
//
// The matrix holds R/decay, and the step adds v vᵀ to it. With the matrix M as it was before the step,
//
//   q = decay (M p + (v·p) v).
//
// M p needs nothing from this sample, so its sums go in one round with the prediction's. And nothing in this
// step needs the new matrix, so its update can fill the later waits.
//
// The compiler mixes only code that no branch parts. So a team with nothing to learn runs the same
// instructions as the rest of its warp. It adds zeros to the matrix, and keeps no other result.
#pragma once

#include "search.cuh"
#include "trianglematrix.cuh"

template <class Team, int Rows>
class OverlappedGradient : public Search<Team, Rows> {
  using Matrix = TriangleMatrix<Team, Rows>;

 public:
  __device__ static int sharedWords(const Launch& launch) { return Matrix::sharedWords(launch); }

  __device__ static bool callsLearn(const Launch& launch, bool) { return launch.mode == kLearning; }

  __device__ __forceinline__ OverlappedGradient(Team& team, const Launch& launch, const Record& record,
                                                int index)
      : matrix_(team, launch, index) {
    this->load(team, launch, record);
    matrix_.shareDirection(team, this->p);
    team.sync();
  }

  template <int N>
  __device__ __forceinline__ void sum(Team& team, const Launch& launch, const float (&z)[Rows],
                                      float (&values)[N]) {
    if (launch.mode != kLearning) return team.sum(values);
    const auto& p = this->p;
    matrix_.multiply(team, p, Mp_);
    float all[4 + N] = {partialDot(p, Mp_), partialDot(p, p), partialDot(this->s, p), partialDot(z, p)};
#pragma unroll
    for (int k = 0; k < N; k++) all[4 + k] = values[k];
    team.sum(all);
    pMp_ = all[0];
    pp_ = all[1];
    sp_ = all[2];
    zp_ = all[3];
#pragma unroll
    for (int k = 0; k < N; k++) values[k] = all[4 + k];
  }

  // z is what sum was given. At its first sample a centred filter zeroes it in between, but p is zero then.
  __device__ __forceinline__ bool learn(Team& team, const Launch& launch, Header& filter, bool learning,
                                        const float (&z)[Rows], float d, float y, const Terms& terms) {
    const float e = d - y, theta = sampleWeight(launch, terms, e);
    const float decay = terms.forget * filter.decay;
    const float weight = learning ? squareRoot(theta * reciprocal(decay)) : 0.0f;
    float v[Rows], q[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      v[r] = weight * z[r];
      q[r] = fmaf(decay, Mp_[r], decay * weight * zp_ * v[r]);
    }
    matrix_.update(team, v);
    keepIf(learning, filter.decay, decay);

    const Along along{fmaf(decay, pMp_, theta * zp_ * zp_), pp_, sp_};
    const bool healthy = this->advance(team, filter, learning, terms, theta, e, z, q, along);
    matrix_.shareDirection(team, this->p);
    team.sync();
    return healthy;
  }

  __device__ static bool mustFold(const Header& filter) { return filter.decay < kFoldBelow; }

  __device__ __forceinline__ void fold(Header& filter) {
    matrix_.scale(filter.decay);
    filter.decay = 1;
  }

  // The team must sync before its next step.
  __device__ __forceinline__ void reset(const Team& team, const Launch& launch) {
    matrix_.clear(team, launch);
    this->clear();
    matrix_.shareDirection(team, this->p);
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        int index, bool changed) {
    if (changed) this->save(team, launch, record);
    matrix_.store(team, launch, index, changed);
  }

 private:
  Matrix matrix_;
  // What sum leaves for learn: M p, p·Mp, p·p, s·p and z·p.
  float Mp_[Rows], pMp_, pp_, sp_, zp_;
};
