// The step kernels. A name spells out its sizes, and package launch has the list.
#pragma once

#include "chiplines.cuh"
#include "chipmatrix.cuh"
#include "entry.cuh"
#include "filter.cuh"
#include "gradient.cuh"
#include "kalman.cuh"
#include "lines.cuh"
#include "memorymatrix.cuh"
#include "overlapped.cuh"
#include "square.cuh"
#include "team.cuh"
#include "update.cuh"

// A thread's share of up to Most features.
template <int Most, int Threads>
constexpr int kRowsOf = (Most + Threads - 1) / Threads;

template <int Most, int Threads, template <class, int> class Lines>
__device__ __forceinline__ void stepTriangle(Launch launch) {
  using T = Square<Threads>;
  constexpr int kRows = kRowsOf<Most, Threads>;
  using M = OverlappedGradient<T, kRows>;
  // The step is compiled twice: the loop that learns has no branch on the mode, and the other has no matrix.
  if (launch.mode == kLearning) {
    runFilter<T, kRows, M, Lines<T, kRows>>(launch);
  } else {
    // This changes nothing, but tells the compiler that the mode is not kLearning.
    launch.mode = launch.mode == kAhead ? kAhead : kFrozen;
    runFilter<T, kRows, M, Lines<T, kRows>>(launch);
  }
  // No data needs this. It gives the machine code one end, as the other kernels have.
  T::sync();
}

template <int Most, int Threads, template <class, int> class Lines>
__device__ __forceinline__ void stepChip(const Launch& launch) {
  using T = Team<Threads>;
  constexpr int kRows = kRowsOf<Most, Threads>;
  runFilter<T, kRows, ConjugateGradient<T, kRows, ChipMatrix<T, kRows, Most>>, Lines<T, kRows>>(launch);
}

template <int Most, int Threads, template <class, int> class Lines>
__device__ __forceinline__ void stepMemory(const Launch& launch) {
  using T = Team<Threads>;
  constexpr int kRows = kRowsOf<Most, Threads>;
  runFilter<T, kRows, ConjugateGradient<T, kRows, MemoryMatrix<T, kRows>>, Lines<T, kRows>>(launch);
}

template <int Most, int Threads, template <class, int> class Lines>
__device__ __forceinline__ void stepKalmanChip(const Launch& launch) {
  using T = Team<Threads>;
  constexpr int kRows = kRowsOf<Most, Threads>;
  runFilter<T, kRows, KalmanFilter<T, kRows, ChipMatrix<T, kRows, Most>>, Lines<T, kRows>>(launch);
}

template <int Most, int Threads, template <class, int> class Lines>
__device__ __forceinline__ void stepKalmanMemory(const Launch& launch) {
  using T = Team<Threads>;
  constexpr int kRows = kRowsOf<Most, Threads>;
  runFilter<T, kRows, KalmanFilter<T, kRows, MemoryMatrix<T, kRows>>, Lines<T, kRows>>(launch);
}

template <int Most, int Threads, template <class, int> class Lines>
__device__ __forceinline__ void stepFree(const Launch& launch) {
  using T = Team<Threads>;
  constexpr int kRows = kRowsOf<Most, Threads>;
  runFilter<T, kRows, Gradient<T, kRows>, Lines<T, kRows>>(launch);
}

// The kernel for up to `most` features, with `threads` threads to a filter.
#define STEP(model, most, threads, lines, resident)                                                  \
  KERNEL(step##model##most##x##threads##lines, Team<threads>::kBlock, resident, LAUNCH_PARAMETERS) { \
    step##model<most, threads, lines>(Launch{LAUNCH_ARGUMENTS});                                     \
  }
