// The feature map of features.cuh in shared memory, for kernels that have no registers to spare.
//
// Its rows are those of RegisterMap. It takes the inputs four at a time, and the frequencies past the last
// one are zero. A thread reads only what it wrote, so the map needs no sync.
#pragma once

#include "features.cuh"

template <class Team, int Rows>
class SharedMap {
 public:
  __device__ SharedMap(const Team& team, float* shared)
      : own_(reinterpret_cast<Part<Rows>*>(shared) + team.rank) {}

  // Fills the rows of `inputs` inputs, which is a multiple of four.
  __device__ __forceinline__ void load(const Team& team, const Launch& launch, const float* map, int inputs) {
    Part<Rows> part;
#pragma unroll
    for (int r = 0; r < Rows; r++) part.at[r] = phaseOf(launch, map, team.element(r));
    own_[0] = part;
#pragma unroll 1
    for (int j = 0; j < inputs; j++) {
#pragma unroll
      for (int r = 0; r < Rows; r++) part.at[r] = frequencyOf(launch, map, team.element(r), j);
      own_[(j + 1) * Team::kSize] = part;
    }
  }

  // Makes z from the inputs in registers. Oldest first, for the reason that RegisterMap gives.
  __device__ __forceinline__ void apply(const Team& team, const Launch& launch, const float (&x)[kShortLags],
                                        float (&z)[Rows]) const {
    unpack(own_[0], z);
#pragma unroll
    for (int j = kShortLags - 1; j >= 0; j--) addInput(j, x[j], z);
    takeCosines(team, launch, z);
  }

  // Makes z from the inputs in shared memory, which are padded with zeros.
  __device__ __forceinline__ void apply(const Team& team, const Launch& launch, const Part<4>* x,
                                        float (&z)[Rows]) const {
    unpack(own_[0], z);
    int j = 0;
#pragma unroll 1
    do {
      const Part<4> four = *x++;
#pragma unroll
      for (int k = 0; k < 4; k++) addInput(j + k, four.at[k], z);
      j += 4;
    } while (j < launch.taps);
    takeCosines(team, launch, z);
  }

 private:
  __device__ __forceinline__ void addInput(int j, float x, float (&turns)[Rows]) const {
    const Part<Rows> frequencies = own_[(j + 1) * Team::kSize];
#pragma unroll
    for (int r = 0; r < Rows; r++) turns[r] = fmaf(frequencies.at[r], x, turns[r]);
  }

  Part<Rows>* own_;
};
