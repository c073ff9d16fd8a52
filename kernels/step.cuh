// The step kernels. A name spells out its sizes, and package launch has the same list.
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

// Each has the most resident blocks that spill no register.
// clang-format off
STEP(Chip, 16, 8, ShortLine, 16)    STEP(Chip, 16, 8, AnyLines, 16)
STEP(Chip, 32, 16, ShortLine, 12)   STEP(Chip, 32, 16, AnyLines, 12)
STEP(Chip, 48, 16, ShortLine, 8)    STEP(Chip, 48, 16, AnyLines, 8)
STEP(Chip, 64, 32, ShortLine, 8)    STEP(Chip, 64, 32, AnyLines, 8)
STEP(Chip, 80, 64, ShortLine, 4)    STEP(Chip, 80, 64, AnyLines, 4)
STEP(Chip, 96, 96, ShortLine, 4)    STEP(Chip, 96, 96, AnyLines, 2)
STEP(Chip, 104, 128, ShortLine, 3)  STEP(Chip, 104, 128, AnyLines, 3)
STEP(Chip, 128, 128, ShortLine, 2)  STEP(Chip, 128, 128, AnyLines, 2)

STEP(Memory, 256, 128, AnyLines, 5)
STEP(Memory, 1024, 256, AnyLines, 2)
STEP(Memory, 1024, 128, AnyLines, 3)

STEP(Free, 64, 8, ShortLine, 12)    STEP(Free, 64, 8, AnyLines, 16)
STEP(Free, 256, 32, ShortLine, 12)  STEP(Free, 256, 32, AnyLines, 16)
STEP(Free, 1024, 128, AnyLines, 6)
STEP(Free, 4096, 256, AnyLines, 2)
STEP(Free, 16384, 512, AnyLines, 1)
    // clang-format on
