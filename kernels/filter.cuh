// The step, written once for every team, model and wiring: load a filter, run all the rows, store it.
// Its twin is filter.step in the reference.
#pragma once

#include "layout.cuh"
#include "repair.cuh"
#include "vector.cuh"

// Sets z and returns y = w·z, plus the newest input if the model learns the change.
// A sum that is not finite counts as 0, and is reported.
template <class Team, int Rows, class Lines>
__device__ __forceinline__ float predict(Team& team, const Launch& launch, const Lines& lines, int age,
                                         const float (&w)[Rows], float (&z)[Rows], bool& healthy) {
  lines.features(team, launch, age, z);
  const float base = launch.change ? lines.at(age) : 0.0f;
  float y[] = {partialDot(w, z)};
  team.sum(y);
  healthy = isFinite(y[0]);
  return clamp(healthy ? base + y[0] : base, launch.limit);
}

template <class Team, int Rows, class Model, class Lines>
__device__ __forceinline__ void runFilter(const Launch& launch) {
  Team team(launch.sharedWords);
  const int index = launch.first + Team::placeInGrid();
  const Record record(launch, index);
  Header filter = *record.header;
  // The model is loaded first and stored last, because it may then use the lines' shared memory.
  Model model(team, launch, record, index);
  Lines lines(team, launch, record, launch.map(filter.map),
              team.shared + Team::kSharedWords + Model::sharedWords(launch));
  unsigned resets = 0;
  const bool reporter = team.rank == 0 && index < launch.filters;

  // The host keeps the blocks of one launch far below 2³¹ samples.
  int row = 0, result = index;
  float coming = launch.in[filter.target.column];
#pragma unroll 1
  for (int left = launch.rows; left > 0; left--, row += launch.columns, result += launch.filters) {
    // The target is fetched a step early, which hides the wait for it.
    const bool present = isFinite(coming);
    const float d = calibrate(coming, filter.target, launch.limit);
    if (left > 1) coming = launch.in[row + launch.columns + filter.target.column];
    lines.feedInputs(team, launch, record, launch.in + row, filter.threshold2);

    // The forecast reads the newest lags. The model learns from those that are a horizon before the target.
    float z[Rows];
    bool healthy;
    const float forecast = predict(team, launch, lines, 0, model.w, z, healthy);
    float y = forecast;
    if (Lines::horizon(launch) > 1) y = predict(team, launch, lines, launch.horizon - 1, model.w, z, healthy);

    const bool learning = present && !launch.frozen;
    if (Team::anyInBlock(learning))
      healthy &= model.learn(team, launch, filter, Team::own(learning), z, d, y);
    float score = 0;
    if (Lines::ownPast(launch)) lines.push(team, feedTarget(filter, d, y, present, score));
    if (Team::anyInBlock(!healthy)) {
      // No data needs this sync. Without it the compiler turns the branch into a select for each element
      // of the matrix, and runs them at every step.
      team.sync();
      if (!healthy) {
        model.reset(team, launch);
        filter.decay = 1;
        filter.delta = 0;
        resets++;
      }
    }
    if (reporter) {
      launch.out[result] = clamp(fmaf(forecast, filter.target.scale, filter.target.centre), kLargest);
      if (launch.scores) launch.scores[result] = score;
    }
  }

  if (team.rank == 0) {
    Header& stored = *record.header;
    stored.target.variance = filter.target.variance;
    stored.target.run = filter.target.run;
    stored.held = filter.held;
    stored.decay = filter.decay;
    stored.delta = filter.delta;
    stored.resets += resets;
  }
  lines.store(team, launch, record);
  model.store(team, launch, record, index, !launch.frozen || resets > 0);
}
