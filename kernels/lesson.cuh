// What one of cancel's targets learns from a run. Its twin is lesson in cpu/internal/reference/leak.go.
//
// A thread keeps a number for each row of the run in registers. All threads of a warp read the same features
// and gains, four at a time, and neighbouring words of their own states.
#pragma once

#include "abi.cuh"
#include "bound.cuh"

namespace leak {

// One thread's numbers, in an array that has a column for each thread.
struct Column {
  float* first;
  int pitch;

  __device__ __forceinline__ float& operator[](int i) const { return first[size_t(i) * pitch]; }
  __device__ __forceinline__ Column from(int i) const { return {first + size_t(i) * pitch, pitch}; }
};

using Rows = float[kRunRows];

// Gives `use` each row and its number in a vector of a run.
template <class Use>
__device__ __forceinline__ void eachOf(const float* vector, Use use) {
#pragma unroll
  for (int row = 0; row < kRunRows; row += 4) {
    const float4 quad = __ldg(reinterpret_cast<const float4*>(vector + row));
    use(row, quad.x);
    use(row + 1, quad.y);
    use(row + 2, quad.z);
    use(row + 3, quad.w);
  }
}

template <class Use>
__device__ __forceinline__ void eachRow(Use use) {
#pragma unroll
  for (int row = 0; row < kRunRows; row++) use(row);
}

// Calls use(i, fetch(i)) for each i below count, in order. Several fetches share one wait for memory.
template <class Fetch, class Use>
__device__ __forceinline__ void eachFetched(int count, Fetch fetch, Use use) {
#pragma unroll 1
  for (int first = 0; first < count; first += kFetchedTogether) {
    decltype(fetch(0)) fetched[kFetchedTogether];
#pragma unroll
    for (int j = 0; j < kFetchedTogether; j++) fetched[j] = fetch(min(first + j, count - 1));
#pragma unroll
    for (int j = 0; j < kFetchedTogether; j++)
      if (first + j < count) use(first + j, fetched[j]);
  }
}

// Gives `use` the place and the value of each of a column's first numbers.
template <class Use>
__device__ __forceinline__ void eachNumber(Column numbers, int count, Use use) {
  eachFetched(count, [&](int i) { return numbers[i]; }, use);
}

// Sets w·z for each row.
__device__ __forceinline__ void explain(Rows& sums, Column weights, const float* features, int count) {
  eachRow([&](int row) { sums[row] = 0; });
  eachNumber(weights, count, [&](int i, float w) {
    eachOf(features + i * kRunRows, [&](int row, float z) { sums[row] = fmaf(w, z, sums[row]); });
  });
}

struct Lesson {
  // It has a bit for each row that counts.
  unsigned present = 0;
  float count = 0, presence, perSpread;
  Rows samples;

  __device__ __forceinline__ Lesson(Column raw, const float* run, bool holdsJump) {
    float last = 0;
    eachOf(run + kTaughtAt, [&](int row, float taught) {
      const float sample = raw[row];
      const bool counts = isFinite(sample) && taught > 0;
      keepIf(counts, last, clamp(sample, bound::kGreatest));
      samples[row] = last;
      present |= unsigned(counts) << row;
      count += counts;
    });
    eachRow([&](int row) { samples[row] -= last; });
    centre(samples);
    float spread = 0;
    const float perCount = reciprocal(fmaxf(count, 1));
    eachRow([&](int row) { spread = fmaf(fabsf(samples[row]), perCount, spread); });
    perSpread = reciprocal(spread);
    if (spread < bound::kLeast || holdsJump) count = perSpread = present = 0;
    presence = count * run[kPerTaughtAt];
  }

  __device__ __forceinline__ bool has(int row) const { return present >> row & 1; }

  __device__ __forceinline__ void centre(Rows& v) const {
    float total = 0;
    eachRow([&](int row) { total += has(row) ? v[row] : 0; });
    const float mean = total * reciprocal(fmaxf(count, 1));
    eachRow([&](int row) { v[row] = has(row) ? v[row] - mean : 0; });
  }

  __device__ __forceinline__ float power(const Rows& errors) const {
    float sum = 0;
    eachRow([&](int row) { sum += fminf(bound::square(errors[row] * perSpread), kGreatestSquare); });
    return sum;
  }

  __device__ __forceinline__ void takeSteps(Rows& errors) const {
#pragma unroll
    for (int row = kRunRows - 1; row > 0; row--)
      errors[row] = has(row) && has(row - 1) ? errors[row] - errors[row - 1] : 0;
    errors[0] = 0;
  }

  // Moves one candidate's weights, and returns its power.
  __device__ __forceinline__ float teach(const Pupil& pupil, Column weights, Column standing,
                                         const float* run) const {
    Rows errors;
    explain(errors, weights, run + kFeaturesAt + pupil.feature * kRunRows, pupil.count);
    eachRow([&](int row) { errors[row] = samples[row] - errors[row]; });
    centre(errors);
    const float scored = power(errors);
    if (pupil.steps) takeSteps(errors);
    learn(weights, pupil.count, standing, errors, run + pupil.lesson);
    return scored;
  }

  __device__ __forceinline__ void learn(Column weights, int weightCount, Column standing, Rows& errors,
                                        const float* shared) const {
    float size = 0, usual = standing[kSizeAt], missed = standing[kMissedAt];
    standing[kMissedAt] = missed = fmaf(shared[kSizeRateAt], 1 - presence - missed, missed);
    const float haste = fminf(reciprocal(fmaxf(1 - missed, bound::kLeast)), shared[kGreatestHasteAt]);
    eachOf(shared + kLeverageAt, [&](int row, float share) { size = fmaf(share, fabsf(errors[row]), size); });
    const bool sound = isFinite(size);
    keepIf(usual < bound::kLeast, usual, size);
    const float rate = haste * presence * shared[kSizeRateAt];
    usual = fmaf(rate, fminf(size, kSizeGrowth * usual) - usual, usual);
    standing[kSizeAt] = sound ? usual : 0;

    const float perGamma = shared[kNarrownessAt] * reciprocal(fmaxf(usual, bound::kLeast));
    const float leastDivisor = fmaf(kLoudRun, bound::square(bound::square(size * perGamma)), 1);
    eachRow([&](int row) {
      const float scaled = errors[row] * perGamma;
      errors[row] *= reciprocal(fmaf(scaled, scaled, leastDivisor));
    });
    eachNumber(weights, weightCount, [&](int i, float w) {
      float parts[4] = {};
      eachOf(shared + kGainsAt + i * kRunRows,
             [&](int row, float gain) { parts[row % 4] = fmaf(gain, errors[row], parts[row % 4]); });
      weights[i] = sound ? fmaf(haste, (parts[0] + parts[1]) + (parts[2] + parts[3]), w) : 0;
    });
  }
};

}  // namespace leak
