// The step, written once for every team, model and wiring: load a filter, run all the rows, store it.
// Its twin is filter.step in the reference.
#pragma once

#include "centring.cuh"
#include "finish.cuh"
#include "layout.cuh"
#include "repair.cuh"
#include "vector.cuh"

// Returns y = w·z, plus the first tap if the model learns the change. A sum that is not finite counts as 0,
// and is reported.
template <class Team, int Rows, class Lines>
__device__ __forceinline__ float predict(Team& team, const Launch& launch, const Lines& lines,
                                         const float (&w)[Rows], const float (&z)[Rows], bool& healthy) {
  const float base = launch.change ? lines.firstTap() : 0.0f;
  float y[] = {partialDot(w, z)};
  team.sum(y);
  healthy = isFinite(y[0]);
  return clamp(healthy ? base + y[0] : base, launch.limit);
}

// The rows that a team steps. One that only fills the last block has none.
template <class Team>
__device__ __forceinline__ Span spanOf(const Launch& launch) {
  const int item = min(launch.first + Team::placeInGrid(), launch.end - 1);
  Span span = launch.spans ? launch.spans[item] : Span{item, 0, launch.rows};
  if (!Team::own(launch.first + Team::placeInGrid() < launch.end)) span.rows = 0;
  return span;
}

template <class Team, int Rows, class Model, class Lines>
__device__ __forceinline__ void runFilter(const Launch& launch) {
  Team team(launch.sharedWords);
  const Span span = spanOf<Team>(launch);
  const Record record(launch, span.filter);
  Header filter = *record.header;
  // The model is loaded first and stored last, because it may then use the lines' shared memory.
  Model model(team, launch, record, span.filter);
  Lines lines(team, launch, record, filter, team.shared + Team::kSharedWords + Model::sharedWords(launch));
  const bool ahead = launch.mode == kAhead;
  unsigned resets = 0;

  // The host keeps the blocks of one launch far below 2³¹ samples.
  int source = span.first * launch.columns + filter.target.column;
  int result = span.first * launch.outputs + filter.output;
  float coming = ahead ? kMissing : launch.in[source];
#pragma unroll 1
  for (int left = span.rows; Team::anyInBlock(left > 0); left--, result += launch.outputs) {
    const bool active = Team::own(left > 0);
    lines.feedInputs(team, launch, record, active, launch.in + source - filter.target.column,
                     filter.threshold2);
    // The target is fetched a step early, which hides the wait for it.
    const float sample = coming;
    const bool present = active && isFinite(sample);
    const float d = calibrate(sample, filter.target, launch.limit);
    source += launch.columns;
    if (left > 1 && !ahead) coming = launch.in[source];

    // The forecast is for the row that is horizon − 1 rows on. The model learns from the taps of this row.
    float z[Rows];
    bool healthy;
    float y, forecast;
    const Centred<Team, Rows> centred(team, launch, record);
    lines.features(team, launch, record, Lines::horizon(launch) - 1, z);
    if (Lines::centred(launch)) {
      y = centred.predict(team, launch, filter.centring, model.w, z, forecast, healthy);
    } else {
      y = forecast = predict(team, launch, lines, model.w, z, healthy);
    }
    if (Lines::horizon(launch) > 1) {
      lines.features(team, launch, record, 0, z);
      y = predict(team, launch, lines, model.w, z, healthy);
    }

    const float variance = filter.target.variance;
    float impulse = 0;
    if (active) lines.push(team, launch, record, ahead ? y : feedTarget(filter, d, y, present, impulse));
    if (active && team.rank == 0) {
      const float centre = Lines::explains(launch) ? 0.0f : filter.target.centre;
      const float prediction =
          lines.queueForecast(launch, record, uncalibrate(forecast, filter.target.scale, centre));
      launch.out[result] = finish(launch.finish, sample, prediction, present && impulse == 0);
      report(launch, result, Lines::ownPast(launch) ? impulse : 0.0f, variance, filter.target.scale);
    }

    const bool learning = present && launch.mode == kLearning;
    if (Team::anyInBlock(learning)) {
      const float gamma2 = filter.gamma * filter.gamma;
      const float narrowing = saturatedProduct(gamma2 * launch.perWidening, reciprocal(variance));
      Terms terms{filter.forget, gamma2, filter.ridge, narrowing};
      if (Lines::centred(launch)) terms = centred.addToMeans(team, filter, Team::own(learning), z, d, d - y);
      healthy &= model.learn(team, launch, filter, Team::own(learning), z, d, y, terms);
      if (Lines::centred(launch) && learning) centred.smoothWeights(filter.smoothing, model.w);
    }
    const bool sick = !healthy && active && !ahead;
    if (Team::anyInBlock(sick)) {
      // No data needs this sync. Without it the compiler turns the branch into a select for each element
      // of the matrix, and runs them at every step.
      team.sync();
      if (sick) {
        model.reset(team, launch);
        if (Lines::centred(launch)) centred.reset(filter.centring);
        filter.decay = 1;
        filter.delta = 0;
        resets++;
      }
    }
  }

  // Reading the span again spares the loop its registers.
  const Span done = spanOf<Team>(launch);
  const Record stored(launch, unhoisted(done.filter));
  if (team.rank == 0 && done.rows > 0) {
    stored.header->target.variance = filter.target.variance;
    stored.header->target.run = filter.target.run;
    stored.header->held = filter.held;
    stored.header->decay = filter.decay;
    stored.header->delta = filter.delta;
    stored.header->resets += resets;
    if (Lines::centred(launch)) stored.header->centring = filter.centring;
    lines.store(launch, stored);
  }
  model.store(team, launch, stored, done.filter, done.rows > 0 && (launch.mode == kLearning || resets > 0));
}
