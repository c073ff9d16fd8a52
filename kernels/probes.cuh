// Kernels that run one device function alone, for the tests. They are in the fatbin so that the same tests
// run on a card. Each is one block.
#pragma once

#include "chipmatrix.cuh"
#include "entry.cuh"
#include "features.cuh"
#include "memorymatrix.cuh"
#include "square.cuh"
#include "team.cuh"
#include "trianglematrix.cuh"

// Up to 64 features of x: from the map in memory, and from the map in registers.
KERNEL(probeFeatures, kWarp, 1, const float* map, const float* x, float* fromMemory, float* fromRegisters,
       int cosines, int features, int lags, float cosineScale, float linearScale) {
  Launch launch{};
  launch.cosines = cosines;
  launch.features = features;
  launch.taps = lags;
  launch.cosineScale = cosineScale;
  launch.linearScale = linearScale;
  const Team<kWarp> team(0);
  float z[2], line[kShortLags];
  mapFeatures(team, launch, map, x, z);
  storeVector(team, fromMemory, z, features);
#pragma unroll
  for (int j = 0; j < kShortLags; j++) line[j] = j < lags ? x[j] : 0.0f;
  RegisterMap<Team<kWarp>, 2> inRegisters(team, nullptr);
  inRegisters.load(team, launch, map, kShortLags);
  inRegisters.apply(team, launch, line, z);
  storeVector(team, fromRegisters, z, features);
}

__device__ __forceinline__ Launch oneMatrix(float* matrix, int features) {
  Launch launch{};
  launch.matrices = matrix;
  launch.features = features;
  return launch;
}

// R += v vᵀ, for up to 64 features. v is padded to 64 with zeros.
KERNEL(probeRank1, kWarp, 1, float* matrix, const float* v, int features) {
  const Launch launch = oneMatrix(matrix, features);
  const Team<kWarp> team(0);
  ChipMatrix<Team<kWarp>, 2, 64> chip(team, launch, 0);
  float own[2];
  loadVector(team, own, v, features);
  addOuterProduct(chip.R, own, v);
  chip.store(team, launch, 0, true);
}

// q = R p, for up to 64 features. p is padded to 64 with zeros.
KERNEL(probeProduct, kWarp, 1, float* matrix, const float* p, float* q, int features) {
  const Team<kWarp> team(0);
  const ChipMatrix<Team<kWarp>, 2, 64> chip(team, oneMatrix(matrix, features), 0);
  float own[2];
  multiply(chip.R, p, own);
  storeVector(team, q, own, features);
}

// q = R p and then R += v vᵀ, on a triangle of up to 32 features. The warp's second team has no matrix of its
// own.
KERNEL(probeTriangle, kWarp, 1, float* matrix, const float* v, const float* p, float* q, int features,
       int sharedWords) {
  const Launch launch = oneMatrix(matrix, features);
  const Square<16> team(sharedWords);
  const bool first = team.placeInGrid() == 0;
  TriangleMatrix<Square<16>, 2> held(team, launch, 0);
  float ownV[2], ownP[2], ownQ[2];
  loadVector(team, ownV, v, features);
  loadVector(team, ownP, p, features);
  held.shareDirection(team, ownP);
  team.sync();
  held.multiply(team, ownP, ownQ);
  held.update(team, ownV);
  storeVector(team, q, ownQ, first ? features : 0);
  held.store(team, launch, 0, first);
}

// R = fold R + v vᵀ and q = R p, for up to 256 features.
KERNEL(probeSweep, 128, 1, float* matrix, const float* v, const float* p, float* q, int features,
       float fold) {
  const Launch launch = oneMatrix(matrix, features);
  const Team<128> team(0);
  float ownV[2], ownP[2], ownQ[2];
  loadVector(team, ownV, v, features);
  loadVector(team, ownP, p, features);
  MemoryMatrix<Team<128>, 2>(team, launch, 0).advance(team, launch, true, fold, ownV, ownP, ownQ);
  storeVector(team, q, ownQ, features);
}
