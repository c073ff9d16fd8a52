// Package neighbours judges and repairs each channel of an array from the others. It comes after plain clean, and
// removes whatever that has removed.
//
// # The model
//
// Every channel has its own, in its own units:
//
//	level      a mean of the good samples over levelRows
//	swing      sample − level
//	estimate   Σ weight·tap, where a tap is a good neighbour's swing, up to maxLag rows back
//	residual   swing − estimate
//
// The taps are chosen from the data (choose.go), and the weights are fitted by least squares to good rows only
// (learn.go). While some neighbours are damaged, the regression is solved again without them (model.go).
//
// # The detector
//
// A swing and a residual each have two aspects: the value itself, and its change from the row before. In each, let
// S and R be the powers of the swing and of the residual that recur (usual.go). A few other channels, the witnesses,
// show the array's present level: A is the power that two of them reach, over their own S, and B is the greatest
// power among the good ones (witness.go). Both are at least 1. Then (detect.go)
//
//	added     = min(residual², swing² − estimate²)
//	calm      = calmPower·R
//	tolerance = max(A·B·calm, S·(A·B/4 − 1), S·grossShare)
//
// An episode opens when added passes its tolerance over lastingRows, or jumps in one row. Its samples are damaged while
// residual² is over A·calm across briefRows (episode.go). An episode that proves to be a brief smooth wave or a step
// is remembered, and once its shape recurs it is signal (wave.go).
//
// Samples that say nothing need no detector: gaps, and flat or clipped runs (still.go). A channel that has never been
// good has no S or R of its own, and is judged against the channels near it in the file (faulty.go, order.go).
//
// # A row
//
// A verdict on one channel must reach the others in the same row, so a row takes four steps (row.go):
//
//  1. Screen. Each channel shows its swing, unless it is known to be damaged.
//  2. Judge. Each gets its verdict.
//  3. Enter. The verdicts take effect together, so the channels' order cannot matter.
//  4. Repair. A damaged sample becomes level + estimate + a forecast of the residual from before the damage (repair.go).
//
// Offline, the same steps run ahead of the output, and each stretch of damage is then repaired from both sides (bridge.go).
//
// # The bound
//
// History holds no repair, so a repair is made of good samples, and the forecast dies away. Every repair passes through
// [channel.bounded], which keeps it within twice the good samples' peak about any level. The tolerance grows with the
// fourth power of the array's amplitude, so nothing is suspect where the array is far louder than the model has seen.
package neighbours
