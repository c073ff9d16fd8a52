// A matrix too large for registers. One sweep over its triangle does both the rank-1 update and R p, so a
// step reads and writes each element once.
//
// A warp takes kStrip rows at a time, its lanes side by side along them. Element (i, j) adds to both q[i] and
// q[j]. Each warp keeps a q of its own, and those are added in a fixed order, so the result is repeatable.
#pragma once

#include "layout.cuh"
#include "team.cuh"
#include "vector.cuh"

template <class Team, int Rows>
class MemoryMatrix {
  static_assert(Team::kPerBlock == 1);
  static constexpr int kStrip = 8;

 public:
  // Room for v, p and each warp's q.
  __device__ static int sharedWords(const Launch& launch) { return (2 + Team::kWarps) * length(launch); }

  __device__ MemoryMatrix(const Team&, const Launch& launch, int filter) : R_(matrixOf(launch, filter)) {}

  // R = fold R + v vᵀ;  q = R p. With one team to a block, it is called only when learning.
  // The team must sync between two calls.
  __device__ __forceinline__ void advance(const Team& team, const Launch& launch, bool /*learning*/,
                                          float fold, const float (&v)[Rows], const float (&p)[Rows],
                                          float (&q)[Rows]) {
    const int m = launch.features, n = length(launch), warp = team.rank / kWarp, lane = team.rank % kWarp;
    float* const allV = team.shared + Team::kSharedWords;
    float* const allP = allV + n;
    float* const partialQ = allP + n;
    storeVector(team, allV, v, n);
    storeVector(team, allP, p, n);
    for (int j = lane; j < n; j += kWarp) partialQ[warp * n + j] = 0;
    team.sync();
    for (int top = warp * kStrip; top < m; top += Team::kWarps * kStrip) {
      sweepStrip(top, m, lane, fold, allV, allP, partialQ + warp * n);
    }
    team.sync();
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      q[r] = 0;
      if (team.element(r) < m) {
#pragma unroll
        for (int k = 0; k < Team::kWarps; k++) q[r] += partialQ[k * n + team.element(r)];
      }
    }
  }

  // The sync at the start of advance comes before any other thread reads these zeros.
  __device__ void clear(const Team& team, const Launch& launch) {
    for (int k = team.rank; k < triangle(launch.features); k += Team::kSize) R_[k] = 0;
  }

  __device__ void store(const Team&, const Launch&, int, bool) const {}

 private:
  __device__ static int length(const Launch& launch) { return roundUp(launch.features, kWarp); }

  // Only lane j mod 32 touches q[j], so the warp needs no sync of its own.
  __device__ __forceinline__ void sweepStrip(int top, int m, int lane, float fold, const float* v,
                                             const float* p, float* q) {
    float alongRow[kStrip] = {};
    for (int j = lane; j < top + kStrip; j += kWarp) {
      float element[kStrip];
#pragma unroll
      for (int k = 0; k < kStrip; k++) {
        const int i = top + k;
        element[k] = j <= i && i < m ? R_[triangle(i) + j] : 0.0f;
      }
      float downColumn = q[j];
#pragma unroll
      for (int k = 0; k < kStrip; k++) {
        const int i = top + k;
        if (j <= i && i < m) {
          const float updated = fmaf(v[i], v[j], fold * element[k]);
          R_[triangle(i) + j] = updated;
          alongRow[k] = fmaf(updated, p[j], alongRow[k]);
          if (j < i) downColumn = fmaf(updated, p[i], downColumn);
        }
      }
      q[j] = downColumn;
    }
    sumLanes<kWarp>(alongRow);
#pragma unroll
    for (int k = 0; k < kStrip; k++) {
      if ((top + k) % kWarp == lane) q[top + k] += alongRow[k];
    }
  }

  float* R_;
};
