package cli

import (
	"github.com/rffbank/rffbank/internal/demo"
	"github.com/rffbank/rffbank/stream"
)

type demoCommand struct {
	Report  string       `default:"rffbank-demo.html" placeholder:"FILE.html" help:"Where to write the report (rffbank-demo.html). The array's goes beside it."`
	Filters filterFlags  `embed:"" group:"filter"`
	Runtime runtimeFlags `embed:"" group:"run"`
}

func (c *demoCommand) Run(s *session) error {
	var o stream.Options
	c.Filters.apply(&o)
	c.Runtime.apply(&o)
	return demo.Run(s.ctx, o, c.Report, s.console)
}
