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
#include "ringlines.cuh"
#include "square.cuh"
#include "team.cuh"
#include "update.cuh"

// The models, as package launch names them, for a team of Threads and up to Most features.
template <int Most, int Threads>
struct Models {
  static constexpr int kRows = (Most + Threads - 1) / Threads;
  using T = Team<Threads>;
  using S = Square<Threads>;

  using Triangle = OverlappedGradient<S, kRows>;
  using Chip = ConjugateGradient<T, kRows, ChipMatrix<T, kRows, Most>>;
  using Memory = ConjugateGradient<T, kRows, MemoryMatrix<T, kRows>>;
  using KalmanTriangle = KalmanFilter<S, kRows, TriangleMatrix<S, kRows>>;
  using KalmanChip = KalmanFilter<T, kRows, ChipMatrix<T, kRows, Most>>;
  using KalmanMemory = KalmanFilter<T, kRows, MemoryMatrix<T, kRows>>;
  using Free = Gradient<T, kRows>;
};

template <class Model, template <class, int> class Lines>
__device__ __forceinline__ void step(Launch launch) {
  using T = typename Model::OwnTeam;
  constexpr int kRows = Model::kRows;
  if constexpr (!std::is_same_v<Model, OverlappedGradient<T, kRows>>) {
    runFilter<T, kRows, Model, Lines<T, kRows>>(launch);
  } else {
    // The step is compiled twice: the loop that learns has no branch on the mode, and the other has no
    // matrix.
    if (launch.mode == kLearning) {
      runFilter<T, kRows, Model, Lines<T, kRows>>(launch);
    } else {
      // This changes nothing, but tells the compiler that the mode is not kLearning.
      launch.mode = launch.mode == kAhead ? kAhead : kFrozen;
      runFilter<T, kRows, Model, Lines<T, kRows>>(launch);
    }
    // No data needs this. It gives the machine code one end, as the other kernels have.
    T::sync();
  }
}

// The kernel for up to `most` features, with `threads` threads to a filter.
#define STEP(model, most, threads, lines, resident)                                                  \
  KERNEL(step##model##most##x##threads##lines, Team<threads>::kBlock, resident, LAUNCH_PARAMETERS) { \
    step<Models<most, threads>::model, lines>(Launch{LAUNCH_ARGUMENTS});                             \
  }
