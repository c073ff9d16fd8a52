// A matrix that stays in registers for a whole launch, with each symmetric pair of elements held once. That
// takes half the registers of ChipMatrix, so a warp steps more filters and they share its scalar work.
//
// The team is a square of S × S threads. Strand a of a vector is its elements a, a + S, a + 2S …
// The rows of strand a and the columns of strand b make a square of R, and thread (a, b) holds its lower
// triangle:
//
//   T[i][j] = R[S i + a][S j + b], for j ≤ i.
//
// The rest of that square is the transpose of what thread (b, a) holds. The two have the same diagonal, to
// the bit.
#pragma once

#include "layout.cuh"
#include "product.cuh"
#include "rank1.cuh"
#include "vector.cuh"

template <class Team, int Rows>
class TriangleMatrix {
  static constexpr int kSide = Team::kSide;
  // The length of a strand.
  static constexpr int kSize = Rows * kSide;
  static constexpr int kFeatures = kSize * kSide;

  // What the threads (a, 0), (a, 1) … pass through shared memory. Element i of the strand is element i / S of
  // thread (a, i mod S). The spare parts keep a team of 16 free of bank conflicts.
  struct Strand {
    Part<Rows> v[kSide], p[kSide];
    // By the thread that they are for, and then the one that they are from.
    Part<Rows> sums[kSide][kSide + 1];
    Part<Rows> spare[2];
  };

 public:
  __device__ static int sharedWords(const Launch&) {
    return kSide > 1 ? kSide * sizeof(Strand) / sizeof(float) : 0;
  }

  // Device memory holds the packed lower triangle. It passes through shared memory, a band of rows at a time,
  // so that every access to device memory is a coalesced float4. A launch that does not learn does not read
  // it.
  __device__ __forceinline__ TriangleMatrix(const Team& team, const Launch& launch, int filter) {
    clearVector(T_);
    if (launch.mode != kLearning) return;
    const float4* from = reinterpret_cast<const float4*>(matrixOf(launch, filter));
#pragma unroll
    for (int top = 0; top < kFeatures; top += kBandRows) {
      eachQuad(team, top, [&](float4& staged, int k) {
        staged = k < matrixQuads(launch) ? from[k] : float4{0, 0, 0, 0};
      });
      team.sync();
      eachElement(team, top, [](float& held, float& staged, bool) { held = staged; });
      team.sync();
    }
  }

  // Hands p to the team, for the next call of multiply. The team must sync between the two.
  __device__ __forceinline__ void shareDirection(const Team& team, const float (&p)[Rows]) {
    if constexpr (kSide > 1) strands(team)[team.a()].p[team.b()] = partOf(p);
  }

  // q = R p. The team must sync between two calls.
  __device__ __forceinline__ void multiply(const Team& team, const float (&p)[Rows], float (&q)[Rows]) {
    if constexpr (kSide == 1) {
      clearVector(q);
      multiplyUpper(T_, p, q);
      multiplyLower(T_, p, q);
    } else {
      Strand& own = strands(team)[team.a()];
      float strand[kSize], sums[kSize] = {};
      gather(own.p, strand);
      multiplyUpper(T_, strand, sums);
#pragma unroll
      for (int i = kSize - 2; i >= 0; i--) sums[i] = team.fromMirror(sums[i]);
      gather(strands(team)[team.b()].p, strand);
      multiplyLower(T_, strand, sums);
      addAlongStrand(team, own, sums, q);
    }
  }

  // R += v vᵀ. The team must sync between two calls.
  __device__ __forceinline__ void update(const Team& team, const float (&v)[Rows]) {
    if constexpr (kSide == 1) {
      addOuterProduct(T_, v, v);
    } else {
      strands(team)[team.a()].v[team.b()] = partOf(v);
      team.sync();
      float row[kSize], column[kSize];
      gather(strands(team)[team.a()].v, row);
      gather(strands(team)[team.b()].v, column);
      addOuterProduct(T_, row, column);
    }
  }

  // R = fold R + v vᵀ if learning;  q = R p, as in ChipMatrix.
  __device__ __forceinline__ void advance(const Team& team, const Launch&, bool learning, float fold,
                                          const float (&v)[Rows], const float (&p)[Rows], float (&q)[Rows]) {
    if (Team::anyInBlock(learning && fold != 1)) scale(learning ? fold : 1);
    float added[Rows];
#pragma unroll
    for (int r = 0; r < Rows; r++) added[r] = learning ? v[r] : 0.0f;
    shareDirection(team, p);
    update(team, added);
    multiply(team, p, q);
  }

  __device__ __forceinline__ void scale(float factor) {
#pragma unroll
    for (int k = 0; k < triangle(kSize); k++) T_[k] *= factor;
  }

  __device__ __forceinline__ void clear(const Team&, const Launch&) { clearVector(T_); }

  __device__ __forceinline__ void store(const Team& team, const Launch& launch, int filter, bool changed) {
    if (!Team::anyInBlock(changed)) return;
    float4* to = reinterpret_cast<float4*>(matrixOf(launch, filter));
    const int quads = changed ? matrixQuads(launch) : 0;
    if (launch.mode != kLearning) {
      // Only a reset has changed it.
#pragma unroll 1
      for (int k = team.rank; k < quads; k += Team::kSize) to[k] = float4{0, 0, 0, 0};
      return;
    }
#pragma unroll
    for (int top = 0; top < kFeatures; top += kBandRows) {
      team.sync();
      eachElement(team, top, [](float& held, float& staged, bool lower) {
        if (lower) staged = held;
      });
      // The last quad is padded with zeros.
#pragma unroll
      for (int k = triangle(bottom(top)); k % 4 != 0; k++)
        keepIf(team.rank == 0, team.shared[k - triangle(top)], 0.0f);
      team.sync();
      eachQuad(team, top, [&](float4& staged, int k) {
        if (k < quads) to[k] = staged;
      });
    }
  }

 private:
  static_assert(kBandRows % 8 == 0, "a band must begin at a whole float4");

  __device__ static Strand* strands(const Team& team) { return reinterpret_cast<Strand*>(team.shared); }

  __device__ __forceinline__ static void gather(const Part<Rows> (&parts)[kSide], float (&strand)[kSize]) {
#pragma unroll
    for (int b = 0; b < kSide; b++) {
      const Part<Rows> part = parts[b];
#pragma unroll
      for (int r = 0; r < Rows; r++) strand[kSide * r + b] = part.at[r];
    }
  }

  // Adds up the sums of the threads (a, 0), (a, 1) …, and gives each its own elements. It is also a sync.
  __device__ __forceinline__ static void addAlongStrand(const Team& team, Strand& own,
                                                        const float (&sums)[kSize], float (&q)[Rows]) {
#pragma unroll
    for (int b = 0; b < kSide; b++) {
      Part<Rows> part;
#pragma unroll
      for (int r = 0; r < Rows; r++) part.at[r] = sums[kSide * r + b];
      own.sums[b][team.b()] = part;
    }
    team.sync();
#pragma unroll
    for (int b = 0; b < kSide; b++) {
      const Part<Rows> part = own.sums[team.b()][b];
#pragma unroll
      for (int r = 0; r < Rows; r++) q[r] = b == 0 ? part.at[r] : q[r] + part.at[r];
    }
  }

  // The end of the band of rows that begins at `top`.
  __device__ static constexpr int bottom(int top) {
    return top + kBandRows < kFeatures ? top + kBandRows : kFeatures;
  }

  // Visits this thread's share of a band's float4s: each in shared memory, with its index in the packed
  // triangle.
  template <class Visit>
  __device__ __forceinline__ static void eachQuad(const Team& team, int top, Visit visit) {
    const int first = triangle(top) / 4, count = (triangle(bottom(top)) + 3) / 4 - first;
#pragma unroll
    for (int k = 0; k < count; k += Team::kSize) {
      if (k + Team::kSize <= count || k + team.rank < count)
        visit(reinterpret_cast<float4*>(team.shared)[k + team.rank], first + k + team.rank);
    }
  }

  // Visits this thread's elements in a band: each in its register and in shared memory, and whether it is
  // in R's lower triangle itself and not as its mirror image.
  template <class Visit>
  __device__ __forceinline__ void eachElement(const Team& team, int top, Visit visit) {
    const int a = team.a(), b = team.b();
#pragma unroll
    for (int i = top / kSide; i < bottom(top) / kSide; i++) {
      float* row = team.shared + triangle(kSide * i + a) - triangle(top);
#pragma unroll
      for (int j = 0; j < kSize; j++) {
        if (j < i) visit(T_[triangle(i) + j], row[kSide * j + b], true);
      }
      const int diagonal = triangle(kSide * i + max(a, b)) + kSide * i + min(a, b);
      visit(T_[triangle(i) + i], team.shared[diagonal - triangle(top)], b <= a);
    }
  }

  float T_[triangle(kSize)];
};
