// Monitor is a small service built on a bank.Fleet. It watches the hourly load of hosts that come and go, and prints an
// alert for each sample that falls outside its band. Kill it at any time and start it again: it carries on from its last
// checkpoint, with the alerts that it would have given anyway.
//
//	go run ./examples/monitor -state monitor.state
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rffbank/rffbank/bank"
)

var (
	state     = flag.String("state", "monitor.state", "the checkpoint to resume from and save to")
	saveEvery = flag.Duration("save-every", time.Second, "how often to save")
	hours     = flag.Int("hours", 3000, "the hour at which the feed ends")
	pace      = flag.Duration("pace", 5*time.Millisecond, "how long an hour of the feed takes")
)

// warmUp is the samples that a series must have had before its alerts count.
const warmUp = 240

func main() {
	flag.Parse()
	if err := serve(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	fleet, err := bank.NewFleet(bank.Config{Settings: bank.Settings{Season: bank.Periods{24}}, Coverage: 0.999})
	if err != nil {
		return err
	}
	defer fleet.Close()
	start, err := resume(fleet)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return keepSaving(ctx, fleet) })
	group.Go(func() error {
		defer stop()
		for hour := start; hour < *hours; hour++ {
			if err := watch(ctx, fleet, hour); err != nil {
				return err
			}
			time.Sleep(*pace)
		}
		return nil
	})
	if err := group.Wait(); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return fleet.SaveFile(*state)
}

// resume loads the checkpoint, if there is one, and returns the hour from which to ask for the feed.
func resume(fleet *bank.Fleet) (hour int, err error) {
	file, err := os.Open(*state)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if err := fleet.Load(file); err != nil || !fleet.Has(gateway) {
		return 0, err
	}
	// The gateway reports every hour, so its count says how far the checkpoint has got.
	status, err := fleet.Status(gateway)
	if err != nil {
		return 0, err
	}
	log.Printf("resuming at hour %d with %d series", status[0].Samples, len(fleet.Names()))
	return int(status[0].Samples), nil
}

// keepSaving runs beside the steps, which do not wait for the disk.
func keepSaving(ctx context.Context, fleet *bank.Fleet) error {
	for ticks := time.Tick(*saveEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
			if err := fleet.SaveFile(*state); err != nil {
				return err
			}
		}
	}
}

// watch takes one hour of the feed. A checkpoint may fall anywhere in it, so all but the step is safe to do twice.
func watch(ctx context.Context, fleet *bank.Fleet, hour int) error {
	hosts, samples := feed(hour)
	if err := follow(fleet, hosts, hour); err != nil {
		return err
	}
	results := make([]bank.Result, len(samples))
	if err := fleet.Step(ctx, samples, results); err != nil {
		return err
	}
	for i, s := range samples {
		r := results[i]
		if outside := s.Value < r.Lower || s.Value > r.Upper; !outside {
			continue
		}
		status, err := fleet.Status(s.Series)
		if err != nil {
			return err
		}
		if status[0].Samples > warmUp {
			fmt.Printf("hour %d: ALERT %s is %.1f, outside %.1f to %.1f (z = %+.1f)\n", hour, s.Series, s.Value, r.Lower, r.Upper, r.ZScore)
		}
	}
	return nil
}

// follow makes the fleet's series those of the hosts that are in service.
func follow(fleet *bank.Fleet, hosts []string, hour int) error {
	for _, name := range fleet.Names() {
		if slices.Contains(hosts, name) {
			continue
		}
		fmt.Printf("hour %d: %s has left\n", hour, name)
		if err := fleet.Remove(name); err != nil {
			return err
		}
	}
	for _, name := range hosts {
		if fleet.Has(name) {
			continue
		}
		fmt.Printf("hour %d: %s has joined\n", hour, name)
		if err := fleet.Add(name, bank.Settings{}); err != nil {
			return err
		}
	}
	return nil
}
