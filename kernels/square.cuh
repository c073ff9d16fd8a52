// A team of Side × Side threads within a warp, which shares a matrix as trianglematrix.cuh describes.
//
// Thread (a, b) has rank a + Side b. The bits of a and b alternate in its lane, so lanes 1 apart have the
// same b and lanes 2 apart the same a. A wide load is faster when such neighbours read one address.
#pragma once

#include "team.cuh"

template <int Threads>
class Square : public Team<Threads> {
  static_assert(Threads == 1 || Threads == 4 || Threads == 16);

 public:
  static constexpr int kSide = Threads == 16 ? 4 : Threads == 4 ? 2 : 1;

  __device__ explicit Square(int sharedWords)
      : Team<Threads>(sharedWords, unhoisted(evenBits(threadIdx.x) + kSide * evenBits(threadIdx.x >> 1))) {}

  __device__ int a() const { return this->rank % kSide; }
  __device__ int b() const { return this->rank / kSide; }

  // Returns the value that thread (b, a) gives.
  __device__ float fromMirror(float v) const {
    const int differing = (threadIdx.x ^ threadIdx.x >> 1) & 0b0101 & (Threads - 1);
    return __shfl_xor_sync(kWholeWarp, v, differing | differing << 1);
  }

  // Replaces each value by its sum over the team. Unlike Team::sum, it is no sync.
  // Either way of summing adds the same pairs, so a sum has the same bits whatever is summed beside it.
  template <int N>
  __device__ __forceinline__ void sum(float (&v)[N]) const {
    if constexpr (Threads == 16 && N > 3) {
      static_assert(N <= 8);
      const float own = scatterSums<8>(v);
#pragma unroll
      for (int k = 0; k < N; k++) {
        const int holder = (k & 1) * 8 + (k & 2) * 2 + (k & 4) / 2;
        v[k] = __shfl_sync(kWholeWarp, own, holder, Threads);
      }
    } else {
      sumLanes<Threads>(v);
    }
  }

 private:
  __device__ static int evenBits(unsigned lane) { return ((lane & 1) | (lane >> 1 & 2)) % kSide; }

  // Returns one of the sums, which depends on the lane. Two lanes that are Apart take each pair of values:
  // the lower adds up the first, and the upper the second. So each round has half the shuffles of the last.
  template <int Apart, int N>
  __device__ __forceinline__ static float scatterSums(const float (&v)[N]) {
    const bool upper = threadIdx.x & Apart;
    float half[(N + 1) / 2];
#pragma unroll
    for (int k = 0; k < N; k += 2) {
      const float first = v[k], second = v[k + 1 < N ? k + 1 : k];
      half[k / 2] = (upper ? second : first) + __shfl_xor_sync(kWholeWarp, upper ? first : second, Apart);
    }
    if constexpr (Apart > 1) {
      return scatterSums<Apart / 2>(half);
    } else {
      return half[0];
    }
  }
};
