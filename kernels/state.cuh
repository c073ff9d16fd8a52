// Kernels that move or change the states of a list of filters. Each block takes one item of the list.
#pragma once

#include "constants.cuh"
#include "entry.cuh"
#include "layout.cuh"

// Copies the listed items of an array to `packed`, where they lie end to end. A null list is 0, 1, 2 …
KERNEL(gatherItems, kStateThreads, 1, const float* array, float* packed, const int* list, int words) {
  const size_t item = list ? list[blockIdx.x] : blockIdx.x;
#pragma unroll 1
  for (int i = threadIdx.x; i < words; i += kStateThreads)
    packed[size_t(blockIdx.x) * words + i] = array[item * words + i];
}

// The reverse. A null `packed` stands for zeros.
KERNEL(scatterItems, kStateThreads, 1, float* array, const float* packed, const int* list, int words) {
  const size_t item = list[blockIdx.x];
#pragma unroll 1
  for (int i = threadIdx.x; i < words; i += kStateThreads) {
    array[item * words + i] = packed ? packed[size_t(blockIdx.x) * words + i] : 0.0f;
  }
}

__device__ __forceinline__ double gainOf(const Change& change) {
  return change.scale == 0 ? 0 : 1.0 / change.scale;
}

// What a calibrated value becomes at a change. The centres may be far larger than their difference.
__device__ __forceinline__ float convert(float u, const Source& from, const Change& to, float limit) {
  if (to.kind == kRestart) return 0;
  return clamp(float((double(u) * from.scale + from.centre - to.centre) * gainOf(to)), limit);
}

__device__ __forceinline__ void clearModel(const Launch& launch, const Record& record, int filter) {
  const bool hasMatrix = launch.matrices != nullptr;
#pragma unroll 1
  for (int i = threadIdx.x; i < ((hasMatrix ? 3 : 1) + (launch.centred ? 3 : 0)) * launch.features;
       i += kStateThreads)
    record.vectors(launch)[i] = 0;
#pragma unroll 1
  for (int i = threadIdx.x; hasMatrix && i < triangle(launch.features); i += kStateThreads)
    matrixOf(launch, filter)[i] = 0;
  if (threadIdx.x == 0) {
    record.header->decay = 1;
    record.header->delta = 0;
    record.header->centring = Centring{};
  }
}

// Whether feature i is a linear term of a source.
__device__ __forceinline__ bool isTermOf(const Launch& launch, int i, int source) {
  const int tap = i - launch.cosines;
  if (tap < 0 || tap >= min(launch.taps, launch.features - launch.cosines)) return false;
  return launch.places[tap] >= linePlace(launch, source) &&
         launch.places[tap] < linePlace(launch, source + 1);
}

// Its twin is State.Convert in package backend.
__device__ __forceinline__ void convertModel(const Launch& launch, const Record& record, const Source& from,
                                             const Change& to) {
  const double factor = from.scale * gainOf(to), shift = (double(from.centre) - to.centre) * gainOf(to);
  if (factor == 0) return;
  Header& filter = *record.header;
  const int m = launch.features;
  const bool target = to.source == 0, reweigh = target && launch.rule == kCauchy && filter.gamma == 0;
  float *w = record.vectors(launch), *mean = record.centredVectors(launch), *rest = mean + m,
        *smooth = rest + m;

#pragma unroll 1
  for (int i = threadIdx.x; i < m; i += kStateThreads) {
    const bool term = !target && isTermOf(launch, i, to.source);
    if (target || term) {
      w[i] *= target ? factor : 1 / factor;
      smooth[i] *= target ? factor : 1 / factor;
    }
    if (term) {
      mean[i] = mean[i] * factor + shift * launch.linearScale;
      rest[i] = rest[i] * factor + shift * launch.linearScale;
    }
    if (!launch.matrices) continue;
    w[m + i] = w[2 * m + i] = 0;
    float* row = matrixOf(launch, to.filter) + triangle(i);
    const double ofRow = reweigh ? 1 / (factor * factor) : term ? factor : 1;
#pragma unroll 1
    for (int j = 0; j <= i; j++) {
      const double scale = !target && isTermOf(launch, j, to.source) ? ofRow * factor : ofRow;
      row[j] = launch.rule == kKalman ? 0 : row[j] * scale;
    }
  }
  if (threadIdx.x > 0) return;
  if (launch.rule == kKalman) filter.delta = 0;
  if (reweigh) filter.delta /= factor * factor;
  if (!target) filter.delta *= fmin(factor * factor, 1.0);
  if (target) {
    Centring& c = filter.centring;
    c.targetMean = c.targetMean * factor + shift;
    c.size = clamp(c.size * factor, kSizeFloor, launch.limit);
    c.best = clamp(c.best * factor, kSizeFloor, launch.limit);
  }
}

// Its twin is Past.Apply in package backend. Two changes of one filter are to different sources, and neither
// converts its model. So where their blocks write to the same place they write the same value.
KERNEL(applyChanges, kStateThreads, 1, LAUNCH_PARAMETERS, const Change* changes) {
  const Launch launch{LAUNCH_ARGUMENTS};
  const Change to = changes[blockIdx.x];
  const Record record(launch, to.filter);
  Header& filter = *record.header;
  Source& source = to.source == 0 ? filter.target : record.inputs()[to.source - 1];
  const Source from = source;
  const bool restart = to.kind == kRestart;

  // Each line ends with a spare place.
  const int spare = linePlace(launch, to.source + 1) - 1;
#pragma unroll 1
  for (int place = linePlace(launch, to.source) + threadIdx.x; place < spare; place += kStateThreads) {
    float& u = record.at(launch, filter.newest, place);
    u = convert(u, from, to, launch.limit);
  }
#pragma unroll 1
  for (int i = threadIdx.x; restart && to.source == 0 && i < launch.horizon - 1; i += kStateThreads) {
    record.at(launch, filter.newest, launch.history - launch.horizon + i) = to.centre;
  }
  if (to.kind != kRescale) clearModel(launch, record, to.filter);
  if (to.kind == kRescale && launch.centred) convertModel(launch, record, from, to);

  // Every thread has read the old units.
  __syncthreads();
  if (threadIdx.x > 0) return;
  source = Source{from.column, to.centre, to.scale, float(gainOf(to)), 1, restart ? 0 : kSpentRun};
  if (to.source == 0) filter.held = convert(filter.held, from, to, launch.limit);
  if (restart) filter.resets = 0;
}
