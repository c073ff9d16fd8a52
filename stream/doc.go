// Package stream passes a recording through a bank of filters into another recording, and scores the result.
//
//	result, err := stream.Run(ctx, stream.Task{Job: stream.Clean}, stream.Options{Input: "in.edf", Output: "out.edf"})
//
// Reading, filtering and writing overlap, in memory that does not depend on the recording's length.
// With [Options.State], a run carries on from the one before. This is all that the rffbank command does for a job,
// so the two give the same bits.
//
// Messages name the command's flags. Each field's comment gives its flag.
package stream
