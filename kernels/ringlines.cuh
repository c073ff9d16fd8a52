// Delay lines with any taps, whose ring is in shared memory for a whole launch. They have the methods of
// those in lines.cuh. Each input has a thread, which keeps its units and its gauge.
#pragma once

#include "features.cuh"
#include "means.cuh"
#include "repair.cuh"

// A linear filter has no cosines and a horizon of 1. Each feature is then one tap, read straight from the
// ring.
template <class Team, int Rows, bool IsLinear>
class LinesInRing {
  // Several words of the ring share one wait for device memory.
  static constexpr int kMovedTogether = 8;

 public:
  using Means = MeansInRecord<Team, Rows>;

  __device__ __forceinline__ LinesInRing(const Team& team, const Launch& launch, const Record& record,
                                         const Header& filter, float* shared)
      : map_(featureMap(launch, filter.map)), ring_(shared), newest_(filter.newest) {
#pragma unroll 1
    for (int first = 0; first < launch.history; first += kMovedTogether * Team::kSize) {
      float words[kMovedTogether];
      loadVector(team, words, record.history(launch) + first, launch.history - first);
      storeVector(team, ring_ + first, words, launch.history - first);
    }
#pragma unroll
    for (int r = 0; r < Rows; r++) places_[r] = launch.places[min(team.element(r), launch.taps - 1)];
    // A thread with no input of its own reads the target, and makes no use of it.
    const bool feeds = team.rank < launch.inputs;
    input_ = feeds ? record.inputs()[team.rank] : filter.target;
    offset_ = input_.column - filter.target.column;
    line_ = feeds ? linePlace(launch, 1 + team.rank) : 0;
    fed_ = record.at(launch, newest_, line_);
  }

  __device__ static bool ownPast(const Launch& launch) { return launch.ownPast; }
  __device__ static bool centred(const Launch&) { return false; }
  __device__ static bool explains(const Launch& launch) { return launch.finish == kExplained; }
  __device__ static int horizon(const Launch& launch) { return IsLinear ? 1 : launch.horizon; }
  __device__ float firstTap() const { return firstTap_; }

  __device__ __forceinline__ void fetchInputs(const Team&, const Launch& launch, int target) {
    coming_ = launch.in[target + offset_];
  }

  __device__ __forceinline__ void feedInputs(const Team& team, const Launch& launch, const Record&,
                                             bool active, const float* /*row*/, float threshold2) {
    keepIf(active, newest_, (newest_ > 0 ? newest_ : launch.history) - 1);
    fed_ = feedInput(input_, active, coming_, fed_, threshold2, launch.limit);
    team.sync();
    keepIf(active & (team.rank < launch.inputs), at(launch, line_), fed_);
    team.sync();
  }

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, const Record&, int ahead,
                                           float (&z)[Rows]) {
    firstTap_ = at(launch, __ldg(launch.places) - ahead);
    if constexpr (IsLinear) {
#pragma unroll
      for (int r = 0; r < Rows; r++) {
        const float term = launch.linearScale * at(launch, places_[r]);
        z[r] = team.element(r) < launch.taps ? term : team.element(r) < launch.features ? 1.0f : 0.0f;
      }
    } else {
      float* const x = ring_ + launch.history;
      team.sync();
#pragma unroll 1
      for (int j = team.rank; j < launch.taps; j += Team::kSize)
        x[j] = at(launch, __ldg(launch.places + j) - ahead);
      team.sync();
      mapFeatures(team, launch, map_, x, z);
    }
  }

  __device__ __forceinline__ float queueForecast(const Launch& launch, const Record&, float forecast) {
    if (horizon(launch) == 1) return forecast;
    at(launch, launch.history - launch.horizon) = forecast;
    return at(launch, launch.history - 1);
  }

  __device__ __forceinline__ void push(const Team& team, const Launch& launch, const Record&, float v) {
    keepIf(team.rank == 0, at(launch, 0), v);
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        bool changed) const {
    team.sync();
    if (!changed) return;
#pragma unroll 1
    for (int i = team.rank; i < launch.history; i += Team::kSize) record.history(launch)[i] = ring_[i];
    if (team.rank == 0) record.header->newest = newest_;
    if (team.rank >= launch.inputs) return;
    record.inputs()[team.rank].variance = input_.variance;
    record.inputs()[team.rank].run = input_.run;
  }

 private:
  __device__ float& at(const Launch& launch, int place) const {
    return ring_[placeInRing(launch, newest_, place)];
  }

  const float* map_;
  float* ring_;
  int newest_, places_[Rows];
  float firstTap_;
  // These are of this thread's input: how far its column lies from the target's, the place of its line, the
  // newest value in that, and its next sample.
  Source input_;
  int offset_, line_;
  float fed_, coming_;
};

template <class Team, int Rows>
using LinearLines = LinesInRing<Team, Rows, true>;
template <class Team, int Rows>
using RingLines = LinesInRing<Team, Rows, false>;
