// The product q = R p, for rows held in registers. A thread has whole rows, so nothing is summed across
// threads.
#pragma once

#include "scalar.cuh"

// p is in shared memory. Each row has two running sums, so that a multiply-add seldom waits for the last.
template <int Rows, int Cols>
__device__ __forceinline__ void multiply(const float (&R)[Rows][Cols], const float* p, float (&q)[Rows]) {
  float even[Rows] = {}, odd[Rows] = {};
#pragma unroll
  for (int j = 0; j < Cols; j += 4) {
    const float4 v = *reinterpret_cast<const float4*>(p + j);
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      even[r] = fmaf(R[r][j + 0], v.x, even[r]);
      odd[r] = fmaf(R[r][j + 1], v.y, odd[r]);
      even[r] = fmaf(R[r][j + 2], v.z, even[r]);
      odd[r] = fmaf(R[r][j + 3], v.w, odd[r]);
    }
  }
#pragma unroll
  for (int r = 0; r < Rows; r++) q[r] = even[r] + odd[r];
}

// For a thread's triangle T of a square of R: sums[i] += Σ T[i][j] p[j], over j ≤ i.
template <int Size>
__device__ __forceinline__ void multiplyLower(const float (&T)[triangle(Size)], const float (&p)[Size],
                                              float (&sums)[Size]) {
#pragma unroll
  for (int j = Size - 1; j >= 0; j--) {
#pragma unroll
    for (int i = j; i < Size; i++) sums[i] = fmaf(T[triangle(i) + j], p[j], sums[i]);
  }
}

// The same for its transpose, without the diagonal: sums[j] += Σ T[i][j] p[i], over i > j.
template <int Size>
__device__ __forceinline__ void multiplyUpper(const float (&T)[triangle(Size)], const float (&p)[Size],
                                              float (&sums)[Size]) {
#pragma unroll
  for (int i = Size - 1; i > 0; i--) {
#pragma unroll
    for (int j = 0; j < i; j++) sums[j] = fmaf(T[triangle(i) + j], p[i], sums[j]);
  }
}
