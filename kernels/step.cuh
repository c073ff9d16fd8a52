// The step kernels. A name spells out its sizes, and package launch has the list.
#pragma once

#include "chipmatrix.cuh"
#include "entry.cuh"
#include "filter.cuh"
#include "gradient.cuh"
#include "lines.cuh"
#include "memorymatrix.cuh"
#include "team.cuh"
#include "update.cuh"

template <int Threads, int Rows, int Cols>
using ChipModel = ConjugateGradient<Team<Threads>, Rows, ChipMatrix<Team<Threads>, Rows, Cols>>;
template <int Threads, int Rows, int>
using MemoryModel = ConjugateGradient<Team<Threads>, Rows, MemoryMatrix<Team<Threads>, Rows>>;
template <int Threads, int Rows, int>
using FreeModel = Gradient<Team<Threads>, Rows>;

// The kernel for up to `most` features, with `threads` threads to a filter.
#define STEP(model, most, threads, lines, resident)                                                   \
  KERNEL(step##model##most##x##threads##lines, Team<threads>::kBlock, resident, LAUNCH_PARAMETERS) {  \
    constexpr int kRows = (most + threads - 1) / threads;                                             \
    runFilter<Team<threads>, kRows, model##Model<threads, kRows, most>, lines<Team<threads>, kRows>>( \
        Launch{LAUNCH_ARGUMENTS});                                                                    \
  }

#include "variants.cuh"
