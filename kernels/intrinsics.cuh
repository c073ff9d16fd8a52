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

// |v|. Unlike fabsf it flushes no denormal, and so it costs no instruction of its own.
__device__ __forceinline__ float magnitude(float v) {
  asm("abs.f32 %0, %0;" : "+f"(v));
  return v;
}

// Returns v, but keeps the compiler from computing what depends on it ahead of a loop, in registers it lacks.
__device__ __forceinline__ int unhoisted(int v) {
  asm volatile("" : "+r"(v));
  return v;
}

// if (wanted) array[index] = v. The compiler would make that a branch, and mix no other work with what leads
// to v.
__device__ __forceinline__ void storeIf(bool wanted, float* array, int index, float v) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.f32 [%1], %2; }" ::"r"(int(wanted)),
               "l"(__cvta_generic_to_global(array + index)), "f"(v));
}

// The block's dynamic shared memory. The kernels have no other.
__device__ __forceinline__ float* sharedMemory() {
  extern __shared__ float4 quads[];
  return reinterpret_cast<float*>(quads);
}

#endif
