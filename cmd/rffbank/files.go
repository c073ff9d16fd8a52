package main

import "github.com/rffbank/rffbank/internal/job"

type infoCommand struct {
	inputFlags
}

func (c *infoCommand) Run(s *session) error { return job.Describe(s.ctx, c.In, c.read(s), s.console) }

type convertCommand struct {
	outputFlags
	channelFlags
	inputFlags
}

func (c *convertCommand) Run(s *session) error {
	o := &job.Options{Input: c.In, Read: c.read(s), Channels: string(c.Channels), Output: c.Output, Write: c.write(s)}
	return job.Convert(s.ctx, o, s.console)
}
