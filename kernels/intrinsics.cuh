// What only the device can do. The simulated driver has a plain twin of each, in simt.h.
#pragma once

#ifdef __CUDACC__

// Within one unit in the last place. A correctly rounded division is ten instructions and a branch.
__device__ __forceinline__ float reciprocal(float v) {
  float r;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(v));
  return r;
}

// Within one unit in the last place.
__device__ __forceinline__ float squareRoot(float v) {
  float r;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(v));
  return r;
}

// a b, held from 0 to 1, in one instruction.
__device__ __forceinline__ float saturatedProduct(float a, float b) {
  float r;
  asm("mul.rn.ftz.sat.f32 %0, %1, %2;" : "=f"(r) : "f"(a), "f"(b));
  return r;
}

// Returns v, but keeps the compiler from computing what depends on it ahead of a loop, in registers it lacks.
__device__ __forceinline__ int unhoisted(int v) {
  asm volatile("" : "+r"(v));
  return v;
}

// The block's dynamic shared memory. The kernels have no other.
__device__ __forceinline__ float* sharedMemory() {
  extern __shared__ float4 quads[];
  return reinterpret_cast<float*>(quads);
}

#endif
