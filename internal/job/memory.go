package job

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/ulimit"
	"github.com/rffbank/rffbank/internal/pick"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// checkUlimit refuses a bank that the shell's limit on memory has no room for.
func checkUlimit(c bank.Config) error {
	room, limited := ulimit.Room()
	if !limited || len(c.Filters) == 0 || c.Backend == bank.GPU {
		return nil
	}
	one, err := checkpointBytes(c, 1)
	if err != nil {
		return err
	}
	two, err := checkpointBytes(c, 2)
	if err != nil {
		return err
	}
	// Each channel also has its calibration rows and its part of a few blocks. The heap grows in steps.
	const perChannel, slack = 16 << 10, 64 << 20
	need := (two-one)*uint64(len(c.Filters)) + perChannel*uint64(c.Channels)
	if need > slack/8 && need+need/8+slack > room {
		return fmt.Errorf("%s need about %s of memory, and ulimit leaves %s; raise it, or use fewer filters or features",
			phrase.Count(len(c.Filters), "filter"), humanize.IBytes(need+need/8+slack), humanize.IBytes(room))
	}
	return nil
}

// checkpointBytes measures a bank of a few copies of c's first filter.
func checkpointBytes(c bank.Config, copies int) (uint64, error) {
	first := c.Filters[0]
	probe := bank.Filter{Target: len(first.Inputs), Inputs: pick.All(len(first.Inputs)), Settings: first.Settings}
	c.Channels, c.Names, c.Filters = probe.Target+1, nil, slices.Repeat([]bank.Filter{probe}, copies)
	c.Runtime = bank.Runtime{Backend: bank.Reference, Threads: 1}
	b, err := bank.New(c)
	if err != nil {
		return 0, err
	}
	defer b.Close()
	var saved bytes.Buffer
	err = b.Save(&saved)
	return uint64(saved.Len()), err
}
