// The rules without a matrix. Each is w += rate z, for a rate of its own.
#pragma once

#include "centring.cuh"
#include "constants.cuh"
#include "layout.cuh"
#include "model.cuh"
#include "vector.cuh"

// The optimal-control rate for a loss E whose gradient is c z, with c = ±1 or 0 and G = z·z:
// −2cE/(G + √(G² + 4γG)). The root is taken in two parts, so that G² cannot overflow.
__device__ __forceinline__ float controlRate(float loss, float c, float G, float gamma) {
  return G > kTiny ? -2 * c * loss * reciprocal(fmaf(squareRoot(G), squareRoot(fmaf(4, gamma, G)), G)) : 0.0f;
}

template <class Team, int Rows>
class Gradient : public Model<Team, Rows> {
 public:
  float w[Rows];

  __device__ static int sharedWords(const Launch&) { return 0; }

  __device__ __forceinline__ Gradient(Team& team, const Launch& launch, const Record& record, int /*index*/) {
    loadVector(team, w, record.vectors(launch), launch.features);
  }

  // Always returns true: a w that is not finite shows in the next prediction.
  __device__ __forceinline__ bool learn(Team& team, const Launch& launch, Header& filter, bool learning,
                                        const float (&z)[Rows], float d, float y, const Terms&) {
    const float e = d - y;
    float rate;
    if (launch.rule == kLMS) {
      rate = filter.rate * e;
    } else if (launch.rule == kCorrentropy) {
      const float widths = e / filter.gamma;
      rate = filter.rate * expf(-0.5f * widths * widths) * e;
    } else {
      float G[] = {partialDot(z, z)};
      team.sum(G);
      rate = launch.rule == kControlRegress
                 ? controlRate(fminf(fabsf(e), kControlCap), -sign(e), G[0], filter.gamma)
                 : controlRate(fminf(fmaxf(fmaf(-sign(d), y, 1), 0), 1), -sign(d), G[0], filter.gamma);
    }
    if (launch.capped) {
      float power[] = {partialDot(z, z)};
      team.sum(power);
      const float excess = filter.rate * power[0];
      if (excess > 1) rate *= reciprocal(excess);
    }
    if (learning) {
#pragma unroll
      for (int r = 0; r < Rows; r++) w[r] = fmaf(rate, z[r], w[r]);
    }
    return true;
  }

  __device__ __forceinline__ void reset(const Team&, const Launch&) { clearVector(w); }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        int /*index*/, bool changed) const {
    if (changed) storeVector(team, record.vectors(launch), w, launch.features);
  }
};
