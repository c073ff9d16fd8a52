// The threads that step one filter: part of a warp, a warp, or a block of several.
//
// Element i of a vector belongs to thread i mod Threads. Every thread holds every scalar, and computes it
// from the same bits, so a team never disagrees on a branch. Teams that share a warp may, and so they reach
// sync and sum together, whatever their filters need.
#pragma once

#include "constants.cuh"
#include "intrinsics.cuh"

constexpr unsigned kWholeWarp = 0xffffffffu;

// Gives each of Lanes neighbouring lanes the sums of v over them, bit for bit the same in each.
template <int Lanes, int N>
__device__ __forceinline__ void sumLanes(float (&v)[N]) {
#pragma unroll
  for (int apart = Lanes / 2; apart > 0; apart /= 2) {
#pragma unroll
    for (int k = 0; k < N; k++) v[k] += __shfl_xor_sync(kWholeWarp, v[k], apart);
  }
}

template <int Threads>
class Team {
 public:
  static constexpr int kSize = Threads;
  static constexpr int kPerBlock = Threads < kWarp ? kWarp / Threads : 1;
  static constexpr int kBlock = Threads * kPerBlock;
  static constexpr int kWarps = kBlock / kWarp;
  // The team uses this much of the start of its shared memory, in sum.
  static constexpr int kSharedWords = kWarps > 1 ? 2 * kWarps* kMostSums : 0;

  const int rank;
  float* const shared;

  __device__ explicit Team(int sharedWords, int rank = threadIdx.x % Threads)
      : rank(rank), shared(sharedMemory() + placeInBlock() * sharedWords) {}

  __device__ static int placeInGrid() { return blockIdx.x * kPerBlock + placeInBlock(); }

  // The index of this thread's r-th element of a vector.
  __device__ int element(int r) const { return rank + r * Threads; }

  __device__ static void sync() {
    if constexpr (kWarps > 1) {
      __syncthreads();
    } else {
      __syncwarp();
    }
  }

  // Whether this team, or one that it must keep in step with, needs a branch. A team of one warp votes too:
  // the compiler then knows that the warp stays whole, and leaves out a slow copy of every shuffle.
  __device__ static bool anyInBlock(bool needed) {
    if constexpr (kWarps == 1) return __any_sync(kWholeWarp, needed);
    return needed;
  }

  // Whether this team itself needs a branch that anyInBlock has taken.
  __device__ static bool own(bool needed) { return kPerBlock == 1 || needed; }

  // Replaces each value by its sum over the team. It is also a sync.
  template <int N>
  __device__ __forceinline__ void sum(float (&v)[N]) {
    static_assert(N <= kMostSums);
    sumLanes<(Threads < kWarp ? Threads : kWarp)>(v);
    if constexpr (kWarps == 1) {
      sync();
    } else {
      // Two sets of partial sums take turns, so one is never written while a slow warp still reads it.
      float* partial = shared + turn_;
      turn_ = kWarps * kMostSums - turn_;
      if (rank % kWarp == 0) {
#pragma unroll
        for (int k = 0; k < N; k++) partial[rank / kWarp * kMostSums + k] = v[k];
      }
      sync();
#pragma unroll
      for (int k = 0; k < N; k++) {
        v[k] = partial[k];
#pragma unroll
        for (int warp = 1; warp < kWarps; warp++) v[k] += partial[warp * kMostSums + k];
      }
    }
  }

 private:
  __device__ static int placeInBlock() { return kPerBlock > 1 ? threadIdx.x / Threads : 0; }

  int turn_ = 0;
};
