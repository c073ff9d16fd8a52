// Package twosided replaces impulses and fills gaps from the samples on both sides, in two passes over a recording.
//
// The first pass finds each channel's length, its quantum if it is a quantised reading, and the ends of its gaps of
// over 256 rows, which become straight lines. The second cuts each channel into overlapping windows of 4096 rows.
// Neither a window nor a line reaches across a break.
// Memory is a window for each channel, the blocks that one window spans, and a small record for each long gap.
// The channels that have not ended should advance together, as a block waits for the slowest.
//
// # The model
//
// An autoregressive model of a window's changes gives a banded matrix A, and the prediction errors of the repaired
// samples y are e = A y. The rows F that are missing or held out take the values that make |e|² least:
//
//	Q = AᵀA
//	y[F] −= Q[F,F]⁻¹ (Aᵀe)[F]
//
// The first model is a random walk. Each later one is fitted to the samples as repaired so far.
//
// # Impulses
//
// A run of up to three samples x is held out, as a suspect, if that explains much of the errors around it. So is
// one of up to six that is gross: farther from its surroundings than the window's range is wide. Let σ² be
// the greatest of three variances of e: over 4 good samples on each side, over 16, and from a median over 128 rows.
//
//	size      = |x − y|
//	deviation = max(σ √(Q[F,F]⁻¹)ₜₜ, quantum/2)
//	score     = size/deviation
//
// Holding out part of a step or of a real wave leaves large errors beside it, and so gives a low score. The wave size
// is that which the window's kept samples reach in three separate places, when a run of the same length is held out.
// With the threshold T, a run is replaced only if all of these hold:
//
//   - It has at most three samples, or six if it is erratic, and each scores at least T.
//   - It is beyond the real waves: each size is over twice the wave size. Or it is plain: its smallest sample scores
//     over 2.5 T and is over half its largest. A run in the first or last row cannot be plain.
//   - If it has several samples that are not erratic, or is level with one side, its largest scores over 2.5 T.
//   - No step at its place explains the errors as well.
//   - It does not both taper like a wave and recur with the same shape.
//
// Every value that is written lies within the range of the window's kept samples.
package twosided
