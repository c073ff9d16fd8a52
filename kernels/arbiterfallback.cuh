// The arbiter of predict. Its twin is fallback.go in package arbiter.
#pragma once

#include "abi.cuh"
#include "wide.cuh"

// A Fallback in registers.
struct FallingBack {
  // The last sample is kept in both widths, which saves a conversion.
  float lastSample;
  double last, size, close, apart;
  bool known;

  __device__ __forceinline__ explicit FallingBack(const Fallback& f)
      : lastSample(f.last), last(f.last), size(f.size), close(f.close), apart(f.apart), known(f.known > 0) {}

  __device__ __forceinline__ Fallback state() const { return {last, double(known), size, close, apart}; }

  __device__ __forceinline__ float step(float sample, float prediction, int mode) {
    const double distance = magnitude(prediction - last);
    const bool areApart = exceeds(distance, kApartSizes * size);
    const float out = known && exceeds(areApart ? apart : close, kLeastLead) ? lastSample : prediction;
    if (mode == kAhead) return out;
    const bool present = isFinite(sample);
    if (present && known && mode == kLearning) judge(sample, prediction, distance, areApart);
    keepIf(present, lastSample, sample);
    keepIf(present, last, double(sample));
    known = present;
    return out;
  }

  __device__ __forceinline__ void judge(double sample, double prediction, double distance, bool areApart) {
    const double scale = size + distance + kNegligible, unit = 1 / scale, move = magnitude(sample - last);
    const double ours = lesser(magnitude((sample - prediction) * unit), kApartSizes),
                 theirs = lesser(move * unit, kApartSizes);
    double lead = areApart ? apart : close;
    follow(lead, areApart ? kApartRate : kCloseRate, fma(ours, ours, -fma(theirs, theirs, lead)));
    keepIf(areApart, apart, lead);
    keepIf(!areApart, close, lead);
    follow(size, kSizeRate, move - size);
  }
};
