// The three vectors of a centred filter, in either of two places. Each thread reads and writes only its own
// elements, so they need no sync.
#pragma once

#include "layout.cuh"
#include "vector.cuh"

// The features' means, their values at rest, and the smoothed weights, in the order of the record.
enum CentredVector { kMean, kRest, kSmooth, kCentredVectors };

// They stay in the record, and so cost the other filters of a kernel no registers.
template <class Team, int Rows>
class MeansInRecord {
 public:
  static constexpr int kSharedWords = 0;

  __device__ MeansInRecord(const Team&, const Launch& launch, const Record& record, float* /*shared*/)
      : vectors_(record.centredVectors(launch)), length_(launch.features) {}

  __device__ __forceinline__ void read(const Team& team, int vector, float (&v)[Rows]) const {
    loadVector(team, v, vectors_ + vector * length_, length_);
  }

  __device__ __forceinline__ void writeIf(bool wanted, const Team& team, int vector, const float (&v)[Rows]) {
    storeVector(team, vectors_ + vector * length_, v, wanted ? length_ : 0);
  }

  __device__ void store(const Team&, const Launch&, const Record&) const {}

 private:
  float* vectors_;
  int length_;
};

// They stay in shared memory for a whole launch.
template <class Team, int Rows>
class MeansInShared {
 public:
  static constexpr int kSharedWords = kCentredVectors * Team::kSize * sizeof(Part<Rows>) / sizeof(float);

  __device__ __forceinline__ MeansInShared(const Team& team, const Launch& launch, const Record& record,
                                           float* shared)
      : own_(reinterpret_cast<Part<Rows>*>(shared) + team.rank) {
    copy(team, MeansInRecord<Team, Rows>(team, launch, record, nullptr), *this);
  }

  __device__ __forceinline__ void read(const Team&, int vector, float (&v)[Rows]) const {
    unpack(own_[vector * Team::kSize], v);
  }

  __device__ __forceinline__ void writeIf(bool wanted, const Team&, int vector, const float (&v)[Rows]) {
    // A store that always happens needs no branch.
    Part<Rows> part = own_[vector * Team::kSize];
#pragma unroll
    for (int r = 0; r < Rows; r++) keepIf(wanted, part.at[r], v[r]);
    own_[vector * Team::kSize] = part;
  }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, const Record& record) const {
    MeansInRecord<Team, Rows> stored(team, launch, record, nullptr);
    copy(team, *this, stored);
  }

 private:
  template <class From, class To>
  __device__ __forceinline__ static void copy(const Team& team, const From& from, To& to) {
#pragma unroll 1
    for (int vector = 0; vector < kCentredVectors; vector++) {
      float v[Rows];
      from.read(team, vector, v);
      to.writeIf(true, team, vector, v);
    }
  }

  Part<Rows>* own_;
};
