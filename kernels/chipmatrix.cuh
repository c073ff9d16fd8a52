// A matrix of up to Cols features that stays in registers for a whole launch, Rows rows to a thread.
//
// Device memory holds only the triangle. It passes through shared memory on its way in and out, so that
// every access to device memory is a coalesced float4. At those times it takes all of the team's shared
// memory.
#pragma once

#include "layout.cuh"
#include "product.cuh"
#include "rank1.cuh"
#include "vector.cuh"

template <class Team, int Rows, int Cols>
class ChipMatrix {
  static_assert(Cols % 8 == 0, "the triangle must be whole float4s");
  static_assert(Cols <= Rows * Team::kSize, "every row needs a thread");
  static constexpr int kQuads = triangle(Cols) / 4;
  static constexpr int kQuadsEach = (kQuads + Team::kSize - 1) / Team::kSize;
  static constexpr int kLength = Rows * Team::kSize;

 public:
  float R[Rows][Cols];

  // Room for v and p.
  __device__ static int sharedWords(const Launch&) { return 2 * kLength; }

  // A launch that does not learn has no use for the matrix, and does not read it.
  __device__ __forceinline__ ChipMatrix(const Team& team, const Launch& launch, int filter) {
    const float4* from = reinterpret_cast<const float4*>(matrixOf(launch, filter));
    const int stored = launch.mode == kLearning ? matrixQuads(launch) : 0;
    // All loads are in flight before the first is used: a block of one sample is bound by these.
    float4 quads[kQuadsEach];
#pragma unroll
    for (int k = 0; k < kQuadsEach; k++) {
      quads[k] = team.element(k) < stored ? from[team.element(k)] : float4{0, 0, 0, 0};
    }
#pragma unroll
    for (int k = 0; k < kQuadsEach; k++) {
      if (team.element(k) < kQuads) reinterpret_cast<float4*>(team.shared)[team.element(k)] = quads[k];
    }
    team.sync();
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      // A thread with no row reads the last one all the same, which spares a branch for each element.
      const int i = min(team.element(r), Cols - 1);
#pragma unroll
      for (int j = 0; j < Cols; j++) {
        const float value = team.shared[j <= i ? triangle(i) + j : triangle(j) + i];
        R[r][j] = team.element(r) < Cols ? value : 0.0f;
      }
    }
    team.sync();
  }

  // R = fold R + v vᵀ if learning;  q = R p. The team must sync between two calls.
  __device__ __forceinline__ void advance(const Team& team, const Launch&, bool learning, float fold,
                                          const float (&v)[Rows], const float (&p)[Rows], float (&q)[Rows]) {
    float* const allV = team.shared + Team::kSharedWords;
    float* const allP = allV + kLength;
    storeVector(team, allV, v, kLength);
    storeVector(team, allP, p, kLength);
    if (learning && fold != 1) {
#pragma unroll
      for (int r = 0; r < Rows; r++) {
#pragma unroll
        for (int j = 0; j < Cols; j++) R[r][j] *= fold;
      }
    }
    team.sync();
    if (learning) addOuterProduct(R, v, allV);
    multiply(R, allP, q);
  }

  __device__ __forceinline__ void clear(const Team&, const Launch&) {
#pragma unroll
    for (int r = 0; r < Rows; r++) clearVector(R[r]);
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, int filter,
                                        bool changed) const {
    if (!Team::anyInBlock(changed)) return;
    team.sync();
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      const int i = team.element(r);
#pragma unroll
      for (int j = 0; j < Cols; j++) {
        if (j <= i && i < Cols) team.shared[triangle(i) + j] = R[r][j];
      }
    }
    team.sync();
    float4* to = reinterpret_cast<float4*>(matrixOf(launch, filter));
    const int stored = changed ? matrixQuads(launch) : 0;
#pragma unroll
    for (int k = 0; k < kQuadsEach; k++) {
      if (team.element(k) < stored)
        to[team.element(k)] = reinterpret_cast<const float4*>(team.shared)[team.element(k)];
    }
  }
};
