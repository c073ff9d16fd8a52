// Package bank steps many independent nonlinear adaptive filters at once, on the CPU or on CUDA GPUs.
//
// A [Bank] takes blocks of samples × channels and gives blocks of samples × filters. Each [Filter] predicts
// one target channel, from that channel's past or from other channels, and then learns from the sample it
// predicted. The default filter is RFFCCG: random Fourier features, the Cauchy loss, and one step of
// conjugate gradient a sample. It needs no tuning to shrug off impulses, gaps and dead channels.
//
// A bank promises:
//
//   - On one backend and instruction set, a filter's output is bit-identical whatever the block sizes, the
//     thread count, the other filters, and the points at which it was saved and loaded.
//   - One channel cannot hurt another, and finite input never gives a non-finite output.
//   - Units do not matter: tesla, volts or counts give the same result, scaled.
//   - Apart from the window given to [Bank.Calibrate], no output depends on a later sample.
//
// With [Config.Array], Clean also repairs each channel from the others, so there the other channels do matter.
package bank
