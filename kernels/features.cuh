// The feature map: z = [√(2/c) cos 2π(Freq x + Phase), x/√n, 1], for c cosines and n inputs.
#pragma once

#include "constants.cuh"
#include "layout.cuh"
#include "vector.cuh"

// cos 2πt = sin 2π(¼ − |t − round t|), by a minimax polynomial. The hardware's cosine would save four
// instructions, but has more than twice the error and no exact twin on the host.
__device__ __forceinline__ float cosTurns(float turns) {
  const float u = 0.25f - magnitude(turns - rintf(turns));
  const float u2 = u * u;
  float p = fmaf(kSine9, u2, kSine7);
  p = fmaf(p, u2, kSine5);
  p = fmaf(p, u2, kSine3);
  p = fmaf(p, u2, kSine1);
  return p * u;
}

// Reads the map from memory at every step, for any number of inputs. Filters that share a map find it in
// cache.
template <class Team, int Rows>
__device__ __forceinline__ void mapFeatures(const Team& team, const Launch& launch, const float* map,
                                            const float* x, float (&z)[Rows]) {
  const int c = launch.cosines, n = launch.taps;
  // Counted from this thread's first element, so that no element needs a register for its index.
  const int rank = Rows > 16 ? unhoisted(team.rank) : team.rank;
  const int cosinesLeft = c - rank, featuresLeft = launch.features - rank;
  loadVector(team, z, map, c);
  if (c > 0) {
    const float* freq = map + team.rank;
#pragma unroll(Rows <= 4 ? 4 : 1)
    for (int j = 0; j < n; j++) {
      freq += c;
      const float input = x[j];
#pragma unroll
      for (int r = 0; r < Rows; r++) {
        z[r] = fmaf(r * Team::kSize < cosinesLeft ? __ldg(freq + r * Team::kSize) : 0.0f, input, z[r]);
      }
    }
  }
#pragma unroll
  for (int r = 0; r < Rows; r++) {
    if (r * Team::kSize < cosinesLeft) {
      z[r] = launch.cosineScale * cosTurns(z[r]);
    } else if (r * Team::kSize < featuresLeft) {
      const int tap = r * Team::kSize - cosinesLeft;
      z[r] = r * Team::kSize < cosinesLeft + n ? launch.linearScale * x[tap] : 1.0f;
    }
  }
}

// A map on the chip has a row for every feature. A linear term is a row with one frequency and no cosine, and
// the constant is a row with only a phase, so all threads run the same instructions. These give row i.

__device__ __forceinline__ float phaseOf(const Launch& launch, const float* map, int i) {
  if (i < launch.cosines) return map[i];
  return i < launch.features && i - launch.cosines == launch.taps ? 1.0f : 0.0f;
}

__device__ __forceinline__ float frequencyOf(const Launch& launch, const float* map, int i, int input) {
  const bool exists = i < launch.features && input < launch.taps;
  float frequency = exists & (i - launch.cosines == input) ? launch.linearScale : 0.0f;
  if (exists & (i < launch.cosines)) frequency = map[(input + 1) * launch.cosines + i];
  return frequency;
}

// Makes features of the sums along those rows.
template <class Team, int Rows>
__device__ __forceinline__ void takeCosines(const Team& team, const Launch& launch, float (&z)[Rows]) {
#pragma unroll
  for (int r = 0; r < Rows; r++) {
    const float cosine = launch.cosineScale * cosTurns(z[r]);
    z[r] = team.element(r) < launch.cosines ? cosine : z[r];
  }
}

// Holds those rows in registers, for at most kShortLags inputs.
template <class Team, int Rows>
class RegisterMap {
 public:
  __device__ RegisterMap(const Team&, float* /*shared*/) {}

  __device__ __forceinline__ void load(const Team& team, const Launch& launch, const float* map,
                                       int /*inputs*/) {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      phase_[r] = phaseOf(launch, map, team.element(r));
#pragma unroll
      for (int j = 0; j < kShortLags; j++) freq_[r][j] = frequencyOf(launch, map, team.element(r), j);
    }
  }

  __device__ __forceinline__ void apply(const Team& team, const Launch& launch, const float (&x)[kShortLags],
                                        float (&z)[Rows]) const {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      // Oldest first: what x holds past the last lag then cannot change even the sign of a zero.
      z[r] = phase_[r];
#pragma unroll
      for (int j = kShortLags - 1; j >= 0; j--) z[r] = fmaf(freq_[r][j], x[j], z[r]);
    }
    takeCosines(team, launch, z);
  }

 private:
  float phase_[Rows], freq_[Rows][kShortLags];
};
