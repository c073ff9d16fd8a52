package paper

import (
	"context"
	"fmt"

	"github.com/rffbank/rffbank/bank"
)

// Table is one of the paper's tables, with the learning curves of the figure that goes with it.
type Table struct {
	Number string `json:"table"`
	Figure string `json:"figure"`
	Title  string `json:"title"`
	Rows   []Row  `json:"rows"`
}

// Row is one algorithm's result.
type Row struct {
	Algorithm bank.Algorithm `json:"algorithm"`
	// Size is the number of features, or the mean number of centres.
	Size float64 `json:"size"`
	// MSE is the steady-state test error of each phase, as dB of the mean over runs. Median shows whether a
	// few runs make that mean.
	MSE    []float64 `json:"mse_db"`
	Median []float64 `json:"median_mse_db"`
	// Seconds is the wall time of training all the runs, divided by their number.
	Seconds   float64   `json:"seconds"`
	Published Published `json:"published"`

	curve []float64
}

// comparison is the plan of a Table.
type comparison struct {
	table, figure, title string
	problem              problem
	entries              []entry
}

func (c comparison) heading() string { return heading("Table", c.table, c.title) }

func heading(kind, number, title string) string { return kind + " " + number + ": " + title }

// run gives each algorithm a bank of its own, so that it can be timed.
func (c comparison) run(ctx context.Context, o Options) (Table, error) {
	table := Table{Number: c.table, Figure: c.figure, Title: c.title}
	for _, e := range c.entries {
		got, err := trial{c.problem, []bank.Settings{e.settings}, true}.run(ctx, o)
		if err != nil {
			return Table{}, fmt.Errorf("%s: %w", e.settings.Algorithm, err)
		}
		s := got.scores[0]
		table.Rows = append(table.Rows, Row{e.settings.Algorithm, got.size, s.mean, s.median, got.seconds, e.published, s.curve})
	}
	return table, nil
}
