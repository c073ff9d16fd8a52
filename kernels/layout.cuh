// Where a filter's parts lie in device memory. Package launch is the host's half.
#pragma once

#include "abi.cuh"
#include "constants.cuh"
#include "scalar.cuh"

__device__ __forceinline__ int matrixQuads(const Launch& launch) {
  return (triangle(launch.features) + 3) / 4;
}

__device__ __forceinline__ float* matrixOf(const Launch& launch, int filter) {
  return launch.matrices + size_t(filter) * 4 * matrixQuads(launch);
}

__device__ __forceinline__ const float* featureMap(const Launch& launch, int index) {
  return launch.maps + size_t(index) * (launch.taps + 1) * launch.cosines;
}

// The place in the history of a source's line. That of the forecasts follows the last source's.
__device__ __forceinline__ int linePlace(const Launch& launch, int source) {
  return __ldg(launch.places + launch.taps + source);
}

// The index of a place in the history, when its ring starts at `newest`.
__device__ __forceinline__ int placeInRing(const Launch& launch, int newest, int place) {
  const int i = newest + place;
  return i < launch.history ? i : i - launch.history;
}

// The parts of one filter's record.
struct Record {
  Header* header;

  __device__ Record(const Launch& launch, int filter)
      : header(reinterpret_cast<Header*>(launch.records + size_t(filter) * launch.recordWords)) {}

  __device__ Source* inputs() const { return reinterpret_cast<Source*>(header + 1); }
  __device__ float* history(const Launch& launch) const {
    return reinterpret_cast<float*>(inputs() + launch.inputs);
  }
  __device__ float* vectors(const Launch& launch) const { return history(launch) + launch.history; }
  __device__ float* centredVectors(const Launch& launch) const {
    return vectors(launch) + (launch.matrices ? 3 : 1) * launch.features;
  }

  __device__ float& at(const Launch& launch, int newest, int place) const {
    return history(launch)[placeInRing(launch, newest, place)];
  }
};
