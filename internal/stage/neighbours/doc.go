// Package neighbours judges and repairs each channel of an array from the others.
//
// # The model
//
// Every channel has its own model, in its own units:
//
//	level        a mean of the repaired samples over about 64 rows
//	swing        sample − level
//	residual     swing − Σ weight·tap, where a tap is a neighbour's swing, up to 8 rows back
//	innovation   residual − its forecast by an autoregression
//	estimate     the sample that would make the innovation 0
//
// The taps are chosen from the data (choose.go), and everything is fitted by least squares to good rows only, a block
// at a time (learn.go). While some neighbours are damaged, the regression is solved again without them (model.go).
//
// # A row
//
// A verdict on one channel must reach the others in the same row, so a row takes four stages:
//
//  1. Screen. By its own past alone, each channel finds gaps and flat runs (flat.go), and how surprising its sample is.
//  2. Judge. A surprising sample that the neighbours neither share nor explain begins an impulse or a pop (jump.go).
//     Failing that, an impulse that plain clean found may stand (plain.go).
//  3. Repair. Each bad channel is estimated from those that are not, until its stretch of damage ends (stretch.go, pop.go).
//  4. Follow. Each good channel moves on, and is watched for noise (noise.go).
//
// A channel whose neighbours say nothing of it is isolated. It keeps the output of plain clean, which the caller supplies.
//
// [Offline] runs the same stages ahead of its output, and then repairs each stretch again from both sides.
package neighbours
