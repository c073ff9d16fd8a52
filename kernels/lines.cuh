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

// The newest kShortLags or fewer of a filter's own past, at a horizon of 1. Every thread holds the line in
// registers, and the ring in the record never turns.
template <class Team, int Rows>
class ShortLine {
  // A Square's registers are full of its matrix.
  using Map = std::conditional_t<std::is_same_v<Team, Square<Team::kSize>>, SharedMap<Team, Rows>,
                                 RegisterMap<Team, Rows>>;

 public:
  using Means = MeansInRecord<Team, Rows>;

  __device__ __forceinline__ ShortLine(const Team& team, const Launch& launch, const Record& record,
                                       const Header& filter, float* shared)
      : map_(team, shared) {
    map_.load(team, launch, featureMap(launch, filter.map), kShortLags);
#pragma unroll
    for (int j = 0; j < kShortLags; j++) x_[j] = j < launch.taps ? record.history(launch)[j] : 0.0f;
  }

  __device__ static bool ownPast(const Launch&) { return true; }
  __device__ static bool centred(const Launch&) { return false; }
  __device__ static bool explains(const Launch&) { return false; }
  __device__ static int horizon(const Launch&) { return 1; }
  __device__ float firstTap() const { return x_[0]; }
  __device__ void fetchInputs(const Team&, const Launch&, int /*target*/) {}
  __device__ void feedInputs(const Team&, const Launch&, const Record&, bool, const float*, float) {}
  __device__ float queueForecast(const Launch&, const Record&, float forecast) { return forecast; }

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, const Record&,
                                           int /*ahead*/, float (&z)[Rows]) const {
    map_.apply(team, launch, x_, z);
  }

  __device__ __forceinline__ void push(const Team&, const Launch&, const Record&, float v) {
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

// Any taps. The history stays in the record, where its ring turns back one place a step, and only the taps
// are gathered into shared memory. So neither a launch nor a step costs more for a longer lag.
template <class Team, int Rows>
class AnyLines {
 public:
  using Means = MeansInRecord<Team, Rows>;

  __device__ __forceinline__ AnyLines(const Team&, const Launch& launch, const Record&, const Header& filter,
                                      float* shared)
      : map_(featureMap(launch, filter.map)), x_(shared), newest_(filter.newest) {}

  __device__ static bool ownPast(const Launch& launch) { return launch.ownPast; }
  __device__ static bool centred(const Launch& launch) {
    return Team::kSize * Rows <= kMaxCentredFeatures && launch.centred;
  }
  __device__ static bool explains(const Launch& launch) { return launch.finish == kExplained; }
  __device__ static int horizon(const Launch& launch) { return launch.horizon; }
  __device__ float firstTap() const { return x_[0]; }
  __device__ void fetchInputs(const Team&, const Launch&, int /*target*/) {}

  // The sum in the last prediction came after every thread's last read of the ring, so it can be written.
  __device__ __forceinline__ void feedInputs(const Team& team, const Launch& launch, const Record& record,
                                             bool active, const float* row, float threshold2) {
    if (active) {
      newest_ = (newest_ > 0 ? newest_ : launch.history) - 1;
#pragma unroll 1
      for (int k = team.rank; k < launch.inputs; k += Team::kSize) {
        Source input = record.inputs()[k];
        const int line = linePlace(launch, 1 + k);
        const float newest = record.at(launch, newest_, line + 1);
        record.at(launch, newest_, line) =
            feedInput(input, true, row[input.column], newest, threshold2, launch.limit);
        record.inputs()[k].variance = input.variance;
        record.inputs()[k].run = input.run;
      }
    }
    team.sync();
  }

  // Reads the taps of the row that is `ahead` rows on.
  __device__ __forceinline__ void features(const Team& team, const Launch& launch, const Record& record,
                                           int ahead, float (&z)[Rows]) const {
#pragma unroll 1
    for (int j = team.rank; j < launch.taps; j += Team::kSize) {
      x_[j] = record.at(launch, newest_, __ldg(launch.places + j) - ahead);
    }
    team.sync();
    mapFeatures(team, launch, map_, x_, z);
  }

  // Takes the newest forecast, and returns the one for this row. For one thread of the team.
  __device__ __forceinline__ float queueForecast(const Launch& launch, const Record& record, float forecast) {
    if (launch.horizon == 1) return forecast;
    record.at(launch, newest_, launch.history - launch.horizon) = forecast;
    return record.at(launch, newest_, launch.history - 1);
  }

  __device__ __forceinline__ void push(const Team& team, const Launch& launch, const Record& record,
                                       float v) {
    if (team.rank == 0) record.at(launch, newest_, 0) = v;
  }

  __device__ void store(const Team& team, const Launch&, const Record& record, bool changed) const {
    if (changed && team.rank == 0) record.header->newest = newest_;
  }

 private:
  const float* map_;
  float* x_;
  int newest_;
};
