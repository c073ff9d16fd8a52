// Kernels that do one thing as fast as the device can, to measure the bounds on all others.
#pragma once

#include "entry.cuh"

constexpr int kCeilingThreads = 256;

// Each thread does rounds × 256 multiply-adds, in 8 independent chains.
KERNEL(ceilingMultiplyAdd, kCeilingThreads, 1, float* sink, int rounds, float factor) {
  float chains[8];
#pragma unroll
  for (int k = 0; k < 8; k++) chains[k] = float(threadIdx.x + k);
#pragma unroll 1
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int k = 0; k < 256; k++) chains[k % 8] = fmaf(chains[k % 8], factor, 1.0f);
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 8; k++) sum += chains[k];
  sink[blockIdx.x * kCeilingThreads + threadIdx.x] = sum;
}

// Each thread copies 4 float4s.
KERNEL(ceilingCopy, kCeilingThreads, 1, float4* to, const float4* from) {
  const size_t first = size_t(blockIdx.x) * 4 * kCeilingThreads + threadIdx.x;
  float4 quads[4];
#pragma unroll
  for (int k = 0; k < 4; k++) quads[k] = from[first + k * kCeilingThreads];
#pragma unroll
  for (int k = 0; k < 4; k++) to[first + k * kCeilingThreads] = quads[k];
}
