// Delay lines with any taps. The history is a ring that turns back one place a step, so a step costs no more
// for a longer lag.
#pragma once

#include "lines.cuh"

// What its kinds have in common. They gather the taps into shared memory.
template <class Team, int Rows>
class Ring : public Lines<Team, Rows> {
 public:
  __device__ static int horizon(const Launch& launch) { return launch.horizon; }
  __device__ float firstTap(const Launch&) const { return x_[0]; }

  // Reads the taps of the row that is `ahead` rows on. The team must sync between two calls.
  __device__ __forceinline__ void features(const Team& team, const Launch& launch, int ahead,
                                           float (&z)[Rows]) const {
#pragma unroll 1
    for (int j = team.rank; j < launch.taps; j += Team::kSize)
      x_[j] = at(launch, __ldg(launch.places + j) - ahead);
    team.sync();
    mapFeatures(team, launch, map_, x_, z);
  }

  __device__ __forceinline__ float queueForecast(const Launch& launch, float forecast) {
    if (launch.horizon == 1) return forecast;
    at(launch, launch.history - launch.horizon) = forecast;
    return at(launch, launch.history - 1);
  }

  __device__ __forceinline__ void push(const Team& team, const Launch& launch, float v) {
    keepIf(team.rank == 0, at(launch, 0), v);
  }

 protected:
  __device__ Ring(const Launch& launch, const Header& filter, float* ring, float* x)
      : map_(featureMap(launch, filter.map)), ring_(ring), x_(x), newest_(filter.newest) {}

  __device__ float& at(const Launch& launch, int place) const {
    return ring_[placeInRing(launch, newest_, place)];
  }
  __device__ void turn(const Launch& launch) { newest_ = (newest_ > 0 ? newest_ : launch.history) - 1; }

  const float* map_;
  float *ring_, *x_;
  int newest_;
};

// The ring and the inputs stay in the record, so there may be any number.
template <class Team, int Rows>
class AnyLines : public Ring<Team, Rows> {
 public:
  __device__ AnyLines(const Team&, const Launch& launch, const Record& record, const Header& filter,
                      float* shared)
      : Ring<Team, Rows>(launch, filter, record.history(launch), shared) {}

  __device__ static bool centred(const Launch& launch) {
    return Team::kSize * Rows <= kMaxCentredFeatures && launch.centred;
  }

  // The sum in the last prediction came after every thread's last read of the ring, so it can be written.
  __device__ __forceinline__ void feedInputs(const Team& team, const Launch& launch, const Record& record,
                                             bool active, const float* row, float threshold2) {
    if (active) {
      this->turn(launch);
#pragma unroll 1
      for (int k = team.rank; k < launch.inputs; k += Team::kSize) {
        Source input = record.inputs()[k];
        const int line = linePlace(launch, 1 + k);
        const float newest = this->at(launch, line + 1);
        this->at(launch, line) = feedInput(input, true, row[input.column], newest, threshold2, launch.limit);
        record.inputs()[k].variance = input.variance;
        record.inputs()[k].run = input.run;
      }
    }
    team.sync();
  }

  __device__ void store(const Team& team, const Launch&, const Record& record, bool changed) const {
    if (changed && team.rank == 0) record.header->newest = this->newest_;
  }
};

// The ring is in shared memory for a whole launch. Each input has a thread, which keeps its units and its
// gauge.
template <class Team, int Rows>
class RingLines : public Ring<Team, Rows> {
 public:
  __device__ __forceinline__ RingLines(const Team& team, const Launch& launch, const Record& record,
                                       const Header& filter, float* shared)
      : Ring<Team, Rows>(launch, filter, shared, shared + launch.history) {
    // Several words of the ring share one wait for device memory.
#pragma unroll 1
    for (int first = 0; first < launch.history; first += kFetchedTogether * Team::kSize) {
      float words[kFetchedTogether];
      loadVector(team, words, record.history(launch) + first, launch.history - first);
      storeVector(team, shared + first, words, launch.history - first);
    }
    // A thread with no input of its own reads the target, and makes no use of it.
    const bool feeds = team.rank < launch.inputs;
    input_ = feeds ? record.inputs()[team.rank] : filter.target;
    offset_ = input_.column - filter.target.column;
    line_ = feeds ? linePlace(launch, 1 + team.rank) : 0;
    fed_ = record.at(launch, filter.newest, line_);
  }

  __device__ void fetchInputs(const Team&, const Launch& launch, int target) {
    coming_ = launch.in[target + offset_];
  }

  __device__ __forceinline__ void feedInputs(const Team& team, const Launch& launch, const Record&,
                                             bool active, const float* /*row*/, float threshold2) {
    if (active) this->turn(launch);
    fed_ = feedInput(input_, active, coming_, fed_, threshold2, launch.limit);
    team.sync();
    keepIf(active & (team.rank < launch.inputs), this->at(launch, line_), fed_);
    team.sync();
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        bool changed) const {
    team.sync();
    if (!changed) return;
#pragma unroll 1
    for (int i = team.rank; i < launch.history; i += Team::kSize) record.history(launch)[i] = this->ring_[i];
    if (team.rank == 0) record.header->newest = this->newest_;
    if (team.rank >= launch.inputs) return;
    record.inputs()[team.rank].variance = input_.variance;
    record.inputs()[team.rank].run = input_.run;
  }

 private:
  // These are of this thread's input: how far its column lies from the target's, the place of its line, the
  // newest value in that, and its next sample.
  Source input_;
  int offset_, line_;
  float fed_, coming_;
};

// The same for a filter with no cosines, at a horizon of 1. Each feature is one tap, read straight from the
// ring.
template <class Team, int Rows>
class LinearLines : public RingLines<Team, Rows> {
 public:
  __device__ __forceinline__ LinearLines(const Team& team, const Launch& launch, const Record& record,
                                         const Header& filter, float* shared)
      : RingLines<Team, Rows>(team, launch, record, filter, shared) {
#pragma unroll
    for (int r = 0; r < Rows; r++) places_[r] = launch.places[min(team.element(r), launch.taps - 1)];
  }

  __device__ static int horizon(const Launch&) { return 1; }
  __device__ float firstTap(const Launch& launch) const { return this->at(launch, __ldg(launch.places)); }
  __device__ float queueForecast(const Launch&, float forecast) { return forecast; }

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, int /*ahead*/,
                                           float (&z)[Rows]) const {
#pragma unroll
    for (int r = 0; r < Rows; r++) {
      const float term = launch.linearScale * this->at(launch, places_[r]);
      z[r] = team.element(r) < launch.taps ? term : team.element(r) < launch.features ? 1.0f : 0.0f;
    }
  }

 private:
  int places_[Rows];
};
