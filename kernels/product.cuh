// The product q = R p, for rows held in registers. A thread has whole rows, so nothing is summed across
// threads.
#pragma once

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
