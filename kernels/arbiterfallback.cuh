// The arbiter of predict. Its twin is fallback.go in package arbiter.
#pragma once

#include "abi.cuh"
#include "distances.cuh"

struct FallingBack : Fallback {
  bool hasLast = known > 0;

  __device__ __forceinline__ Fallback state() const {
    return {last, hasLast ? 1.0f : 0.0f, size, close, apart};
  }

  __device__ __forceinline__ float step(float sample, float prediction, int mode) {
    const float gap = distance(prediction, last);
    const bool areApart = gap > kApartSizes * size;
    const float lead = areApart ? apart : close;
    const float out = hasLast && lead > kLeastLead ? last : prediction;
    if (mode == kAhead) return out;

    const bool present = isFinite(sample), judged = present & hasLast & (mode == kLearning);
    const float unit = perSize(size + gap), move = distance(sample, last);
    const float ours = fminf(distance(sample, prediction) * unit, kApartSizes);
    const float theirs = fminf(move * unit, kApartSizes);
    const float newLead =
        followed(lead, areApart ? kApartRate : kCloseRate, (ours - theirs) * (ours + theirs));
    keepIf(judged & areApart, apart, newLead);
    keepIf(judged & !areApart, close, newLead);
    keepIf(judged, size, followed(size, kSizeRate, move));
    keepIf(present, last, sample);
    hasLast = present;
    return out;
  }
};
