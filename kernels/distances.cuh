// Arithmetic in the signal's own units, for the arbiters.
//
// A square could overflow or vanish there, so only ratios are squared. A difference stops at the largest
// float. A product may still be infinite, and is then only compared, or bounded by a finite value.
#pragma once

#include "scalar.cuh"

__device__ __forceinline__ float difference(float a, float b) { return clamp(a - b, kLargest); }

__device__ __forceinline__ float distance(float a, float b) { return fminf(fabsf(a - b), kLargest); }

// The reciprocal of a size, which is finite even if that is 0.
__device__ __forceinline__ float perSize(float size) { return reciprocal(fmaxf(size, kSmallest)); }

// A running mean, moved a share of the way to a value. Their difference must be finite.
__device__ __forceinline__ float followed(float mean, float share, float value) {
  return fmaf(share, value - mean, mean);
}
