// The last stage of a step: from the predictions of a channel's filters to the job's output. A thread takes
// one output through all the rows. Its twin is package arbiter, which explains each rule under the same name.
#pragma once

#include "arbiterchoice.cuh"
#include "arbiterrepair.cuh"
#include "entry.cuh"

__device__ __forceinline__ double fallBack(Fallback& f, double sample, double prediction, int mode) {
  const double distance = fabs(prediction - f.last);
  const bool apart = distance > kApartSizes * f.size;
  double lead = apart ? f.apart : f.close;
  const double out = f.known > 0 && lead > kLeastLead ? f.last : prediction;
  if (mode == kAhead) return out;
  if (!isPresent(sample)) {
    f.known = 0;
    return out;
  }
  if (f.known > 0 && mode == kLearning) {
    const double unit = 1 / (f.size + distance + kNegligible), move = fabs(sample - f.last);
    const double ours = fmin(fabs(sample - prediction) * unit, kApartSizes),
                 theirs = fmin(move * unit, kApartSizes);
    follow(lead, apart ? kApartRate : kCloseRate, (ours - theirs) * (ours + theirs) - lead);
    f.apart = apart ? lead : f.apart;
    f.close = apart ? f.close : lead;
    follow(f.size, kSizeRate, move - f.size);
  }
  f.last = sample;
  f.known = 1;
  return out;
}

// Gives each row's output to what `step` makes of the target, the first filter's value and all the values. A
// filter whose value is NaN is idle in that row, and so is its arbiter.
//
// A tile has too few outputs for one warp to hide another's wait for memory. So the sample and the first
// value are fetched a row early, and the last row is fetched again.
template <class Step>
__device__ __forceinline__ void eachRow(const Arbitration& a, const Seat& seat, int output, Step step) {
  float comingSample = a.in[seat.target], comingValue = a.values[seat.first];
#pragma unroll 1
  for (int row = 0; row < a.rows; row++) {
    const float sample = comingSample, first = comingValue;
    const int next = min(row + 1, a.rows - 1);
    comingSample = a.in[next * a.columns + seat.target];
    comingValue = a.values[next * a.filters + seat.first];

    const int from = row * a.filters + seat.first, to = row * a.outputs + output;
    if (a.scores) a.scores[to] = a.filterScores[from];
    if (a.deviations) a.deviations[to] = a.filterDeviations[from];
    a.out[to] = first == first ? step(sample, first, a.values + from, to) : first;
  }
}

KERNEL(arbitrate, kStateThreads, 1, ARBITRATION_PARAMETERS) {
  const Arbitration a{ARBITRATION_ARGUMENTS};
  const int output = a.first + blockIdx.x * kStateThreads + threadIdx.x;
  if (output >= a.end) return;
  const Seat seat = a.seats[output];
  State* const own = a.states + seat.first;

  if (seat.kind == kPass || (seat.kind == kRepairing && a.mode == kAhead)) {
    eachRow(a, seat, output, [](double, float first, const float*, int) { return first; });
  } else if (seat.kind == kFallingBack) {
    Fallback state = own->fallback;
    eachRow(a, seat, output, [&](double sample, float first, const float*, int) {
      return float(fallBack(state, sample, first, a.mode));
    });
    own->fallback = state;
  } else if (seat.kind == kRepairing) {
    Repair state = own->repair;
    eachRow(a, seat, output, [&](double sample, float first, const float*, int to) {
      double score = 0;
      const double out = repairSample(state, sample, first, seat.threshold, score);
      if (a.scores) a.scores[to] = float(score);
      return float(out);
    });
    own->repair = state;
  } else {
    Choice state = own->choice;
    eachRow(a, seat, output, [&](double sample, float, const float* values, int) {
      Contest contest{state, own, a.entrants + seat.first, values, seat.count};
      const bool learning = a.mode == kLearning, predicts = seat.kind == kSelecting || a.mode == kAhead;
      const double out = predicts ? contest.predict(sample, learning) : contest.subtract(sample, learning);
      return float(fabs(out) > kLargest ? copysign(double(kLargest), out) : out);
    });
    own->choice = state;
  }
}
