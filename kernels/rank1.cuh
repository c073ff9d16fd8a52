// The rank-1 update of rows held in registers: R += v vᵀ.
//
// R[i][j] and R[j][i] add the same product to the same value, so R stays symmetric to the bit, and its lower
// triangle is all that needs storing.
#pragma once

#include "scalar.cuh"

// own has the elements of v for this thread's rows. all is the whole of v, in shared memory.
template <int Rows, int Cols>
__device__ __forceinline__ void addOuterProduct(float (&R)[Rows][Cols], const float (&own)[Rows],
                                                const float* all) {
#pragma unroll
  for (int j = 0; j < Cols; j += 4) {
    const float4 v = *reinterpret_cast<const float4*>(all + j);
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      R[r][j + 0] = fmaf(own[r], v.x, R[r][j + 0]);
      R[r][j + 1] = fmaf(own[r], v.y, R[r][j + 1]);
      R[r][j + 2] = fmaf(own[r], v.z, R[r][j + 2]);
      R[r][j + 3] = fmaf(own[r], v.w, R[r][j + 3]);
    }
  }
}

// The same for a thread's triangle T of a square of R: T[i][j] += row[i] column[j], for j ≤ i.
template <int Size>
__device__ __forceinline__ void addOuterProduct(float (&T)[triangle(Size)], const float (&row)[Size],
                                                const float (&column)[Size]) {
#pragma unroll
  for (int i = 0; i < Size; i++) {
#pragma unroll
    for (int j = 0; j <= i; j++) T[triangle(i) + j] = fmaf(row[i], column[j], T[triangle(i) + j]);
  }
}
