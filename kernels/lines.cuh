// A filter's delay lines, and the features made from them. All kinds have the same methods.
//
// A team that is not `active` only keeps step with its warp, and must change nothing.
#pragma once

#include <type_traits>

#include "features.cuh"
#include "means.cuh"
#include "repair.cuh"
#include "sharedmap.cuh"
#include "square.cuh"

// What most kinds answer.
template <class Team, int Rows>
struct Lines {
  using Means = MeansInRecord<Team, Rows>;

  __device__ static bool ownPast(const Launch& launch) { return launch.ownPast; }
  __device__ static bool centred(const Launch&) { return false; }
  __device__ static bool explains(const Launch& launch) { return launch.finish == kExplained; }
  __device__ static int horizon(const Launch&) { return 1; }
  // Asks for the inputs of the row whose target has the given index, which feedInputs then takes.
  __device__ void fetchInputs(const Team&, const Launch&, int /*target*/) {}
  __device__ void feedInputs(const Team&, const Launch&, const Record&, bool, const float*, float) {}
  // Takes the newest forecast, and returns the one for this row. For one thread of the team.
  __device__ float queueForecast(const Launch&, float forecast) { return forecast; }
};

// The newest kShortLags or fewer of a filter's own past, at a horizon of 1. Every thread holds the line in
// registers, and the ring in the record never turns.
template <class Team, int Rows>
class ShortLine : public Lines<Team, Rows> {
  // A Square's registers are full of its matrix.
  using Map = std::conditional_t<std::is_same_v<Team, Square<Team::kSize>>, SharedMap<Team, Rows>,
                                 RegisterMap<Team, Rows>>;

 public:
  __device__ __forceinline__ ShortLine(const Team& team, const Launch& launch, const Record& record,
                                       const Header& filter, float* shared)
      : map_(team, shared) {
    map_.load(team, launch, featureMap(launch, filter.map), kShortLags);
#pragma unroll
    for (int j = 0; j < kShortLags; j++) x_[j] = j < launch.taps ? record.history(launch)[j] : 0.0f;
  }

  __device__ static bool ownPast(const Launch&) { return true; }
  __device__ static bool explains(const Launch&) { return false; }
  __device__ float firstTap(const Launch&) const { return x_[0]; }

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, int /*ahead*/,
                                           float (&z)[Rows]) const {
    map_.apply(team, launch, x_, z);
  }

  __device__ __forceinline__ void push(const Team&, const Launch&, float v) {
#pragma unroll
    for (int j = kShortLags - 1; j > 0; j--) x_[j] = x_[j - 1];
    x_[0] = v;
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        bool changed) const {
    if (!changed || team.rank > 0) return;
#pragma unroll
    for (int j = 0; j < kShortLags; j++) {
      if (j < launch.taps) record.history(launch)[j] = x_[j];
    }
  }

 private:
  Map map_;
  float x_[kShortLags];
};
