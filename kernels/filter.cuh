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
template <class Team, int Rows, class Model, class Lines>
__device__ __forceinline__ float predict(Team& team, const Launch& launch, const Lines& lines, Model& model,
                                         const float (&z)[Rows], bool& healthy) {
  const float base = launch.change ? lines.firstTap(launch) : 0.0f;
  float y[] = {partialDot(model.w, z)};
  model.sum(team, launch, z, y);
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

// It works out every address afresh, so that the loop before it needs no registers for them.
template <class Team, class Means, class Lines, class Model>
__device__ __forceinline__ void storeFilter(const Launch& launch, const Header& filter, unsigned resets,
                                            const Means& means, const Lines& lines, Model& model) {
  const Team team(launch.sharedWords);
  const Span span = spanOf<Team>(launch);
  const Record record(launch, unhoisted(span.filter));
  const bool stepped = span.rows > 0;
  if (team.rank == 0 && stepped) {
    Header& stored = *record.header;
    stored.target.variance = filter.target.variance;
    stored.target.run = filter.target.run;
    stored.held = filter.held;
    stored.decay = filter.decay;
    stored.delta = filter.delta;
    stored.resets += resets;
    if (Lines::centred(launch)) stored.centring = filter.centring;
  }
  if (Lines::centred(launch) && stepped) means.store(team, launch, record);
  lines.store(team, launch, record, stepped);
  model.store(team, launch, record, span.filter, stepped && (launch.mode == kLearning || resets > 0));
}

template <class Team, int Rows, class Model, class Lines>
__device__ __forceinline__ void runFilter(const Launch& launch) {
  Team team(launch.sharedWords);
  const Span span = spanOf<Team>(launch);
  const Record record(launch, span.filter);
  Header filter = *record.header;
  // The model is loaded first and stored last, because it may then use all the shared memory.
  Model model(team, launch, record, span.filter);
  float* const shared = team.shared + Team::kSharedWords + Model::sharedWords(launch);
  Centred<Team, Rows, typename Lines::Means> centred(team, launch, record, shared);
  Lines lines(team, launch, record, filter, shared + Lines::Means::kSharedWords);
  const bool ahead = launch.mode == kAhead;
  unsigned resets = 0;

  // The host keeps the blocks of one launch far below 2³¹ samples.
  int source = span.first * launch.columns + filter.target.column;
  int result = span.first * launch.outputs + filter.output;
  float coming = ahead ? kMissing : launch.in[source];
  lines.fetchInputs(team, launch, source);
  bool more = Team::anyInBlock(span.rows > 0);
#pragma unroll 1
  for (int left = span.rows; more; left--, result += launch.outputs) {
    more = Team::anyInBlock(left > 1);
    const bool active = Team::own(left > 0);
    lines.feedInputs(team, launch, record, active, launch.in + source - filter.target.column,
                     filter.threshold2);
    // Samples are fetched a step early, which hides the wait for them. The last row is fetched again.
    const float sample = coming;
    const bool present = active && isFinite(sample);
    const float d = calibrate(sample, filter.target, launch.limit);
    if (left > 1) source += launch.columns;
    if (!ahead) coming = launch.in[source];
    lines.fetchInputs(team, launch, source);

    // The forecast is for the row that is horizon − 1 rows on. The model learns from the taps of this row.
    float z[Rows];
    bool healthy;
    float y, forecast;
    lines.features(team, launch, Lines::horizon(launch) - 1, z);
    if (Lines::centred(launch)) {
      y = centred.predict(team, launch, filter.centring, model, z, forecast, healthy);
    } else {
      y = forecast = predict(team, launch, lines, model, z, healthy);
    }
    if (Lines::horizon(launch) > 1) {
      team.sync();
      lines.features(team, launch, 0, z);
      y = predict(team, launch, lines, model, z, healthy);
    }

    const float variance = filter.target.variance;
    bool impulse;
    const float fed = feedTarget(filter, active && !ahead, present, d, y, impulse);
    if (active) lines.push(team, launch, ahead ? y : fed);

    const bool learning = present && launch.mode == kLearning;
    if (Model::callsLearn(launch, learning)) {
      const float gamma2 = filter.gamma * filter.gamma;
      const float narrowing = saturatedProduct(gamma2 * launch.perWidening, reciprocal(variance));
      Terms terms{filter.forget, gamma2, filter.ridge, narrowing};
      if (Lines::centred(launch)) terms = centred.addToMeans(team, filter, Team::own(learning), z, d, d - y);
      healthy &= model.learn(team, launch, filter, Team::own(learning), z, d, y, terms);
      if (Lines::centred(launch)) centred.smoothWeights(team, Team::own(learning), filter.smoothing, model.w);
    }

    const bool writes = active && team.rank == 0;
    const float centre = Lines::explains(launch) ? 0.0f : filter.target.centre;
    float prediction = uncalibrate(forecast, filter.target.scale, centre);
    if (writes) prediction = lines.queueForecast(launch, prediction);
    storeIf(writes, launch.out, result, finish(launch.finish, sample, prediction, present & !impulse));
    const float impulseSize = Lines::ownPast(launch) & impulse ? fabsf(d - y) : 0.0f;
    report(launch, writes, result, impulseSize, variance, filter.target.scale);

    // One branch serves the two sweeps over the model that a step seldom needs.
    const bool sick = !healthy && active && !ahead, folding = learning && Model::mustFold(filter);
    if (Team::anyInBlock(sick || folding)) {
      // No data needs the first sync. Without it the compiler turns the branch into a select for each element
      // of the matrix, and runs them at every step.
      team.sync();
      if (folding) model.fold(filter);
      if (sick) {
        model.reset(team, launch);
        if (Lines::centred(launch)) centred.reset(team, filter.centring);
        filter.decay = 1;
        filter.delta = 0;
        resets++;
      }
      team.sync();
    }
  }

  storeFilter<Team>(launch, filter, resets, centred, lines, model);
}
