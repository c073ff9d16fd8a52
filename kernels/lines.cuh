// A filter's delay lines, and the features made from them. Both kinds have the same methods.
#pragma once

#include "features.cuh"
#include "repair.cuh"

// A filter's own past, at a horizon of 1 and at most kShortLags lags. Every thread holds the line in
// registers.
template <class Team, int Rows>
class ShortLine {
 public:
  __device__ __forceinline__ ShortLine(const Team& team, const Launch& launch, const Record& record,
                                       const float* map, float* /*shared*/)
      : map_(team, launch, map) {
#pragma unroll
    for (int j = 0; j < kShortLags; j++) x_[j] = j < launch.lags ? record.line[j] : 0.0f;
  }

  __device__ static bool ownPast(const Launch&) { return true; }
  __device__ static int horizon(const Launch&) { return 1; }
  __device__ float at(int /*age*/) const { return x_[0]; }
  __device__ void feedInputs(const Team&, const Launch&, const Record&, const float*, float) {}

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, int /*age*/,
                                           float (&z)[Rows]) const {
    map_.apply(team, launch, x_, z);
  }

  __device__ __forceinline__ void push(const Team&, float v) {
#pragma unroll
    for (int j = kShortLags - 1; j > 0; j--) x_[j] = x_[j - 1];
    x_[0] = v;
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record) const {
#pragma unroll
    for (int j = 0; j < kShortLags; j++) {
      if (team.rank == 0 && j < launch.lags) record.line[j] = x_[j];
    }
  }

 private:
  RegisterMap<Team, Rows> map_;
  float x_[kShortLags];
};

// Any wiring, in rows + lineWords of shared memory. The lines lie end to end in a window that moves down one
// word a step. That ages them all at once, and puts each line's new value where the line before it had its
// oldest.
template <class Team, int Rows>
class AnyLines {
 public:
  __device__ __forceinline__ AnyLines(const Team& team, const Launch& launch, const Record& record,
                                      const float* map, float* shared)
      : map_(map), x_(shared + launch.rows) {
    for (int j = team.rank; j < launch.lineWords(); j += Team::kSize) x_[j] = record.line[j];
    team.sync();
  }

  __device__ static bool ownPast(const Launch& launch) { return launch.sources == 0; }
  __device__ static int horizon(const Launch& launch) { return launch.horizon; }
  __device__ float at(int age) const { return x_[age]; }

  // The sum in the last prediction came after every thread's last read of the lines, so they can be written.
  __device__ __forceinline__ void feedInputs(const Team& team, const Launch& launch, const Record& record,
                                             const float* row, float threshold2) {
    if (ownPast(launch)) return;
    // With one lag the oldest value is also the newest, which its own thread has yet to read.
    float* const next = launch.lags > 1 ? x_ - 1 : x_;
    for (int k = team.rank; k < launch.sources; k += Team::kSize) {
      Channel input = record.inputs[k];
      next[k * launch.lags] =
          feedInput(input, row[input.column], x_[k * launch.lags], threshold2, launch.limit);
      record.inputs[k].variance = input.variance;
      record.inputs[k].run = input.run;
    }
    x_ = next;
    team.sync();
  }

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, int age,
                                           float (&z)[Rows]) const {
    mapFeatures(team, launch, map_, x_ + age, z);
  }

  __device__ __forceinline__ void push(const Team& team, float v) {
    x_--;
    if (team.rank == 0) x_[0] = v;
    team.sync();
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record) const {
    for (int j = team.rank; j < launch.lineWords(); j += Team::kSize) record.line[j] = x_[j];
  }

 private:
  const float* map_;
  float* x_;
};
