package cli

import (
	"github.com/rffbank/rffbank/internal/command"
	"github.com/rffbank/rffbank/stream"
)

type infoCommand struct {
	inputFlags
}

func (c *infoCommand) Run(s *session) error {
	return command.Describe(s.ctx, c.In, c.read(s), s.console)
}

type convertCommand struct {
	outputFlags
	channelFlags
	inputFlags
}

func (c *convertCommand) Run(s *session) error {
	o := stream.Options{Input: c.In, Read: c.read(s), Channels: string(c.Channels), Output: c.Output, Write: c.write(s)}
	return command.Convert(s.ctx, o, s.console)
}

type exportCommand struct {
	Checkpoint string `arg:"" help:"A checkpoint of predict, identify or classify."`
	Output     string `short:"o" required:"" placeholder:"FILE.json" help:"The file to write, or - for standard output."`
}

func (c *exportCommand) Run(s *session) error {
	return command.Export(c.Checkpoint, c.Output, s.stdout, s.console)
}

type mergeCommand struct {
	Checkpoints []string `arg:"" help:"Checkpoints of one job."`
	Output      string   `short:"o" required:"" placeholder:"FILE" help:"The checkpoint to write."`
}

func (c *mergeCommand) Run(s *session) error {
	return command.Merge(c.Checkpoints, c.Output, s.stdout, s.console)
}
