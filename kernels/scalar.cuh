// Small functions of one number.
#pragma once

#include "constants.cuh"
#include "intrinsics.cuh"

// The range of normal floats.
constexpr float kSmallest = 1.175494351e-38f, kLargest = 3.402823466e38f;
constexpr float kMissing = __builtin_huge_valf(), kNoValue = __builtin_nanf("");

__device__ __forceinline__ bool isFinite(float v) { return fabsf(v) <= kLargest; }

__device__ __forceinline__ float clamp(float v, float low, float high) { return fminf(fmaxf(v, low), high); }

__device__ __forceinline__ float clamp(float v, float limit) { return clamp(v, -limit, limit); }

__device__ __forceinline__ float sign(float v) { return v == 0 ? 0.0f : copysignf(1.0f, v); }

// Sets a variable if a condition holds. The value is worked out either way, so no branch parts the code
// around it.
template <class T>
__device__ __forceinline__ void keepIf(bool condition, T& variable, T value) {
  if (condition) variable = value;
}

__device__ constexpr int roundUp(int n, int unit) { return (n + unit - 1) / unit * unit; }

// The elements in the first n rows of a packed lower triangle.
__device__ constexpr int triangle(int n) { return n * (n + 1) / 2; }
