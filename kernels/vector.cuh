// A vector spread over a team's registers. Elements past its length are zero.
#pragma once

template <class Team, int Rows>
__device__ __forceinline__ void loadVector(const Team& team, float (&v)[Rows], const float* from, int n) {
#pragma unroll
  for (int r = 0; r < Rows; r++)
    v[r] = r * Team::kSize < n - team.rank ? (from + team.rank)[r * Team::kSize] : 0.0f;
}

template <class Team, int Rows>
__device__ __forceinline__ void storeVector(const Team& team, float* to, const float (&v)[Rows], int n) {
#pragma unroll
  for (int r = 0; r < Rows; r++) {
    if (r * Team::kSize < n - team.rank) (to + team.rank)[r * Team::kSize] = v[r];
  }
}

template <int Rows>
__device__ __forceinline__ void clearVector(float (&v)[Rows]) {
#pragma unroll
  for (int r = 0; r < Rows; r++) v[r] = 0;
}

// This thread's share of a·b.
template <int Rows>
__device__ __forceinline__ float partialDot(const float (&a)[Rows], const float (&b)[Rows]) {
  float sum = a[0] * b[0];
#pragma unroll
  for (int r = 1; r < Rows; r++) sum = fmaf(a[r], b[r], sum);
  return sum;
}

// A thread's elements of a vector, in a form that moves through shared memory four words at a time.
template <int Rows>
struct alignas(16) Part {
  float at[Rows];
};

template <int Rows>
__device__ __forceinline__ Part<Rows> partOf(const float (&v)[Rows]) {
  Part<Rows> part;
#pragma unroll
  for (int r = 0; r < Rows; r++) part.at[r] = v[r];
  return part;
}

template <int Rows>
__device__ __forceinline__ void unpack(Part<Rows> part, float (&v)[Rows]) {
#pragma unroll
  for (int r = 0; r < Rows; r++) v[r] = part.at[r];
}
