// What runFilter asks of every model, as most of them answer. Each also has w, learn, reset and store.
#pragma once

#include "abi.cuh"

template <class Team, int Rows>
struct Model {
  using OwnTeam = Team;
  // A thread's share of the features.
  static constexpr int kRows = Rows;

  // Whether to call learn in this row. Every team of a block gets the same answer.
  __device__ static bool callsLearn(const Launch&, bool learning) { return Team::anyInBlock(learning); }

  // Sums the values of a prediction from the features z. A model may send sums of its own along with them.
  template <int N>
  __device__ __forceinline__ void sum(Team& team, const Launch&, const float (& /*z*/)[Rows],
                                      float (&values)[N]) {
    team.sum(values);
  }

  // Whether learn has left it to fold to multiply the decay into R.
  __device__ static bool mustFold(const Header&) { return false; }
  __device__ void fold(Header&) {}
};
