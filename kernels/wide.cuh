// Doubles, for the arbiters' running means and what goes into them. They are in the signal's own units, where
// a float's square could overflow or vanish.
//
// A GeForce does one operation on doubles in the time of 64 on floats or 32 on integers. So only sums and
// products use that unit. A double that is not negative has the order of its bits, and is compared by those.
#pragma once

#include <string.h>

#include "scalar.cuh"

__device__ __forceinline__ long long bitsOf(double v) {
  long long bits;
  memcpy(&bits, &v, sizeof bits);
  return bits;
}

__device__ __forceinline__ double doubleOf(long long bits) {
  double v;
  memcpy(&v, &bits, sizeof v);
  return v;
}

constexpr long long kAllButSign = 0x7fffffffffffffff;

__device__ __forceinline__ double magnitude(double v) { return doubleOf(bitsOf(v) & kAllButSign); }

// `size` must not be negative.
__device__ __forceinline__ double withSignOf(double v, double size) {
  return doubleOf(bitsOf(size) | (bitsOf(v) & ~kAllButSign));
}

// In each of these, at most one of the two may be negative.

__device__ __forceinline__ bool exceeds(double a, double b) { return bitsOf(a) > bitsOf(b); }
__device__ __forceinline__ double lesser(double a, double b) { return exceeds(b, a) ? a : b; }
__device__ __forceinline__ double greater(double a, double b) { return exceeds(a, b) ? a : b; }

// Holds v within a reach of 0.
__device__ __forceinline__ double within(double v, double reach) {
  return withSignOf(v, lesser(magnitude(v), reach));
}

// Moves a running mean by a share of a difference.
__device__ __forceinline__ void follow(double& mean, double share, double difference) {
  mean = fma(share, difference, mean);
  keepIf(exceeds(kNegligible, magnitude(mean)), mean, 0.0);
}

// Keeps a finite value finite, and a NaN a NaN.
__device__ __forceinline__ float narrowed(double v) {
  const float near = v;
  return fabsf(near) > kLargest ? copysignf(kLargest, near) : near;
}

constexpr float kNoValue = __builtin_nanf("");
