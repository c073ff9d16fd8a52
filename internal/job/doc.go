// Package job runs a bank over a file or a stream, for the rffbank command.
//
// [Run] does predict, clean, cancel and identify. [Classify] and others are put together from the same pieces:
//
//	o.CheckDestinations(...)              before any work
//	r, err := Open(ctx, path, options)    the input
//	wiring, err := Wire(r, targets, inputs)
//	config, err := o.Config(r, job, wiring)
//	m, err := o.Start(config, r, console)    a new bank, or the checkpoint's
//	flow, err := o.Pipeline(r, m, consume).Run(ctx, console)    read, filter and consume, overlapped
//	... commit the output, and only then save the state ...
//	console.Result(...)
//
// Errors name command-line flags, not fields.
package job
