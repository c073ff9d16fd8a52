// The vectors of a conjugate gradient search, and its step once q = R p is known.
// It goes towards (R + δI) w = b, along the direction p. The residual is s = b − (R + δI) w.
#pragma once

#include "centring.cuh"
#include "constants.cuh"
#include "layout.cuh"
#include "model.cuh"
#include "vector.cuh"

// θ, the weight of a sample whose error is e: 2/(γ² + e²) under the Cauchy loss, and otherwise 1.
__device__ __forceinline__ float sampleWeight(const Launch& launch, const Terms& terms, float e) {
  return 2 * reciprocal(launch.rule == kCauchy ? fmaf(e * terms.narrowing, e, terms.gamma2) : 2.0f);
}

// The sums p·Rp, p·p and s·p.
struct Along {
  float pRp, pp, sp;
};

template <class Team, int Rows>
class Search : public Model<Team, Rows> {
 public:
  float w[Rows];

 protected:
  __device__ __forceinline__ void load(Team& team, const Launch& launch, const Record& record) {
    const int m = launch.features;
    loadVector(team, w, record.vectors(launch), m);
    loadVector(team, s, record.vectors(launch) + m, m);
    loadVector(team, p, record.vectors(launch) + 2 * m, m);
    // This is summed just as advance sums s'·s', so it does not matter where a launch begins.
    float ss[] = {partialDot(s, s)};
    team.sum(ss);
    ss_ = ss[0];
  }

  // Returns whether s·s is still finite. A team that is not learning only keeps step with its warp.
  __device__ __forceinline__ bool advance(Team& team, Header& filter, bool learning, const Terms& terms,
                                          float theta, float e, const float (&z)[Rows],
                                          const float (&q)[Rows], const Along& along) {
    // The ridge grows by θρ, or by enough to outweigh a negative curvature along p, or the rounding errors
    // that come with a large one.
    const float lambda = terms.forget, kept = lambda * filter.delta;
    float a = theta * terms.ridge;
    if (along.pp > kTiny) {
      const float curvature = along.pRp * reciprocal(along.pp);
      a = fmaxf(a, fmaf(curvature < 0 ? -2 : kRidgeShare * filter.ridge, curvature, -kept));
    }
    const float delta = kept + a, pq = fmaf(delta, along.pp, along.pRp);
    const float alpha = pq > kTiny ? along.sp * reciprocal(pq) : 0.0f;

    // s' = λs − α (q + δp) + θ e z − a w
    float next[Rows], change[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      next[r] = fmaf(-a, w[r], fmaf(theta * e, z[r], fmaf(-alpha, fmaf(delta, p[r], q[r]), lambda * s[r])));
      change[r] = next[r] - s[r];
    }
    float after[] = {partialDot(next, next), partialDot(next, change)};
    team.sum(after);
    const float ss = after[0], turn = after[1];

    // The direction restarts at s when the old one would swamp it.
    const float b = turn * reciprocal(ss_);
    const float beta = ss_ > kTiny && pq > kTiny && b * along.pp * b <= kRestartRatio * ss ? b : 0.0f;

#pragma unroll
    for (int r = 0; r < Rows; r++) {
      keepIf(learning, w[r], fmaf(alpha, p[r], w[r]));
      keepIf(learning, s[r], next[r]);
      keepIf(learning, p[r], fmaf(beta, p[r], next[r]));
    }
    keepIf(learning, ss_, ss);
    keepIf(learning, filter.delta, delta);
    return !learning | isFinite(ss);
  }

  __device__ __forceinline__ void clear() {
    clearVector(w);
    clearVector(s);
    clearVector(p);
    ss_ = 0;
  }

  __device__ __forceinline__ void save(const Team& team, const Launch& launch, const Record& record) const {
    const int m = launch.features;
    storeVector(team, record.vectors(launch), w, m);
    storeVector(team, record.vectors(launch) + m, s, m);
    storeVector(team, record.vectors(launch) + 2 * m, p, m);
  }

  float s[Rows], p[Rows];

 private:
  float ss_;
};
