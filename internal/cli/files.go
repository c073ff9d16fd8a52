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
