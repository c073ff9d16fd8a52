// The CUDA C++ that the kernels use, for a host compiler. Each thread of a block is a fiber.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#define __device__
#define __forceinline__ inline

struct alignas(16) float4 {
  float x, y, z, w;
};
struct Index {
  unsigned x;
};
extern Index threadIdx, blockIdx;

namespace sim {
// Faults that tests can plant. sim.go says what each means.
struct Planted {
  int64_t wrongReciprocals = 0, noWarpBarriers = 0;
};
extern Planted planted;
}  // namespace sim

void __syncthreads();
void __syncwarp(unsigned mask = ~0u, int site = __builtin_LINE());
float __shfl_xor_sync(unsigned mask, float v, int apart, int site = __builtin_LINE());
float __shfl_sync(unsigned mask, float v, int lane, int width, int site = __builtin_LINE());
bool __any_sync(unsigned mask, bool vote, int site = __builtin_LINE());
float* sharedMemory();

inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline int unhoisted(int v) { return v; }
inline float magnitude(float v) { return fabsf(v); }
inline void storeIf(bool wanted, float* array, int index, float v) {
  if (wanted) array[index] = v;
}
template <class T>
T __ldg(const T* p) {
  return *p;
}

// The card's reciprocal and root may be a unit in the last place off, so the twins flip the last bit of any
// result that is not exact. A test that passes here does not lean on correct rounding.
inline float offByOneUnit(float rounded, bool exact) {
  if (exact || !std::isnormal(rounded)) return rounded;
  uint32_t bits;
  memcpy(&bits, &rounded, sizeof bits);
  bits ^= 1;
  memcpy(&rounded, &bits, sizeof bits);
  return rounded;
}
inline float reciprocal(float v) {
  if (sim::planted.wrongReciprocals) return 0.5f / v;
  return offByOneUnit(1 / v, fmaf(1 / v, v, -1) == 0);
}
inline float saturatedProduct(float a, float b) { return fminf(fmaxf(a * b, 0), 1); }
inline float squareRoot(float v) { return offByOneUnit(sqrtf(v), fmaf(sqrtf(v), sqrtf(v), -v) == 0); }

namespace sim {

struct Kernel {
  std::string name;
  unsigned threads;
  // Which parameters are pointers.
  std::vector<bool> pointers;
  // Runs one thread. Each argument is at the start of its 8-byte slot.
  std::function<void(const uint64_t*)> run;
};

std::vector<Kernel>& kernels();

// Runs a grid to its end. It returns what went wrong, or nothing.
std::string runGrid(const Kernel& kernel, unsigned blocks, size_t sharedBytes, const uint64_t* arguments,
                    bool reverse);

template <class T>
T argument(const uint64_t& slot) {
  static_assert(sizeof(T) <= sizeof slot, "the binding passes 8 bytes an argument");
  T v;
  memcpy(&v, &slot, sizeof v);
  return v;
}

template <class... T, size_t... I>
void call(void (*f)(T...), const uint64_t* slots, std::index_sequence<I...>) {
  f(argument<T>(slots[I])...);
}

template <class... T>
bool enrol(const char* name, unsigned threads, void (*f)(T...)) {
  auto run = [f](const uint64_t* slots) { call(f, slots, std::index_sequence_for<T...>{}); };
  kernels().push_back({name, threads, {std::is_pointer_v<T>...}, run});
  return true;
}

}  // namespace sim

#define KERNEL(name, threads, resident, ...)                           \
  static void name(__VA_ARGS__);                                       \
  static const bool name##Enrolled = sim::enrol(#name, threads, name); \
  static void name(__VA_ARGS__)
