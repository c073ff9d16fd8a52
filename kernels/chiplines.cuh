// Delay lines that stay on the chip for a whole launch. They have the methods of those in lines.cuh.
//
// They take up to kChipTaps taps at a horizon of 1, if those are the newest samples of each source in turn.
// The taps x are then the lines themselves, end to end. A step moves them all along by one, and puts each
// source's new sample at the head of its line:
//
//   x[j] = x[j − 1],  then x[head of an input] = its sample.
//
// x[−1] holds the target's sample from the step before. x, the inputs' units and gauges, and the feature map
// are in shared memory. So a step reads nothing from device memory but its samples.
#pragma once

#include "lines.cuh"

template <class Team, int Rows, bool IsCentred>
class LinesOnChip : public Lines<Team, Rows> {
  static constexpr int kTapsEach = Rows * Team::kSize < kChipTaps ? Rows : kChipTaps / Team::kSize;
  static constexpr int kTapWords = roundUp(kTapsEach * Team::kSize, 4);
  static constexpr int kInputsEach = (kChipInputs + Team::kSize - 1) / Team::kSize;

  struct alignas(16) Input {
    Source source;
    // The index in x of its line's head, and how far its column lies from the target's.
    int head, offset;
  };

  // The feature map follows this.
  struct alignas(16) Shared {
    Input inputs[kInputsEach * Team::kSize];
    // x begins at a whole float4, and is padded with zeros.
    float line[4 + kTapWords];
  };

 public:
  using Means = std::conditional_t<IsCentred, MeansInShared<Team, Rows>, MeansInRecord<Team, Rows>>;

  __device__ __forceinline__ LinesOnChip(const Team& team, const Launch& launch, const Record& record,
                                         const Header& filter, float* shared)
      : shared_(*reinterpret_cast<Shared*>(shared)), map_(team, shared + sizeof(Shared) / sizeof(float)) {
#pragma unroll 1
    for (int j = team.rank; j < kTapWords; j += Team::kSize) {
      x()[j] = j < launch.taps ? record.at(launch, filter.newest, launch.places[j]) : 0.0f;
    }
    if (team.rank == 0) x()[-1] = record.at(launch, filter.newest, 0);
#pragma unroll 1
    for (int k = team.rank; k < kInputsEach * Team::kSize; k += Team::kSize) {
      // A thread with no input of its own reads the target, and makes no use of it.
      Input input{};
      if (k < launch.inputs) {
        const Source source = record.inputs()[k];
        // In the record, each line before this one has a spare place.
        input = Input{source, linePlace(launch, 1 + k) - (1 + k), source.column - filter.target.column};
      }
      shared_.inputs[k] = input;
    }
    map_.load(team, launch, featureMap(launch, filter.map), roundUp(launch.taps, 4));
    team.sync();
  }

  __device__ static bool centred(const Launch&) { return IsCentred; }
  __device__ float firstTap(const Launch&) const { return x()[0]; }

  __device__ __forceinline__ void fetchInputs(const Team& team, const Launch& launch, int target) {
#pragma unroll
    for (int r = 0; r < kInputsEach; r++)
      coming_[r] = launch.in[target + shared_.inputs[team.element(r)].offset];
  }

  __device__ __forceinline__ void feedInputs(const Team& team, const Launch& launch, const Record&,
                                             bool active, const float* /*row*/, float threshold2) {
    team.sync();
    float older[kTapsEach], fed[kInputsEach] = {};
#pragma unroll
    for (int r = 0; r < kTapsEach; r++) older[r] = x()[team.element(r) - 1];
#pragma unroll
    for (int r = 0; r < kInputsEach; r++) {
      if (r > 0 && r * Team::kSize >= launch.inputs) break;
      Input& input = shared_.inputs[team.element(r)];
      Source source = input.source;
      fed[r] = feedInput(source, active, coming_[r], x()[input.head], threshold2, launch.limit);
      input.source.variance = source.variance;
      input.source.run = source.run;
    }
    team.sync();
#pragma unroll
    for (int r = 0; r < kTapsEach; r++)
      keepIf(active & (team.element(r) < launch.taps), x()[team.element(r)], older[r]);
    team.sync();
#pragma unroll
    for (int r = 0; r < kInputsEach; r++) {
      keepIf(active & (team.element(r) < launch.inputs), x()[shared_.inputs[team.element(r)].head], fed[r]);
    }
    team.sync();
  }

  __device__ __forceinline__ void features(const Team& team, const Launch& launch, int /*ahead*/,
                                           float (&z)[Rows]) const {
    map_.apply(team, launch, reinterpret_cast<const Part<4>*>(x()), z);
  }

  __device__ __forceinline__ void push(const Team& team, const Launch&, float v) {
    if (team.rank == 0) x()[-1] = v;
  }

  // The ring in the record does not turn.
  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record,
                                        bool changed) const {
    if (!changed) return;
    const int newest = record.header->newest;
#pragma unroll 1
    for (int j = team.rank; j < launch.taps; j += Team::kSize)
      record.at(launch, newest, launch.places[j]) = x()[j];
    if (team.rank == 0) record.at(launch, newest, 0) = x()[-1];
#pragma unroll 1
    for (int k = team.rank; k < launch.inputs; k += Team::kSize)
      record.inputs()[k] = shared_.inputs[k].source;
  }

 private:
  __device__ float* x() const { return shared_.line + 4; }

  Shared& shared_;
  SharedMap<Team, Rows> map_;
  float coming_[kInputsEach];
};

template <class Team, int Rows>
using ChipLines = LinesOnChip<Team, Rows, false>;
template <class Team, int Rows>
using CentredLines = LinesOnChip<Team, Rows, true>;
