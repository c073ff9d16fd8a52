package job

import (
	"fmt"
	"math"
	"slices"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// runawayDeviations is how far from its channel's centre a model must go, on its own output, to be called unstable.
const runawayDeviations = 100

// runaways watches a forecast or a free run, which has no samples to be scored against.
type runaways struct {
	// Each of these has an element for each filter.
	units []bank.Units
	names []string
	away  []bool
}

func newRunaways(m *channelModel) (*runaways, error) {
	units, err := m.Units()
	if err != nil {
		return nil, err
	}
	r := &runaways{away: make([]bool, m.width())}
	for _, f := range m.config.Filters[:m.width()] {
		r.units, r.names = append(r.units, units[f.Target]), append(r.names, m.config.Names[f.Target])
	}
	return r, nil
}

// see takes rows × filters.
func (r *runaways) see(out []float32) {
	for row := range slices.Chunk(out, len(r.units)) {
		for i, u := range r.units {
			if u.Scale > 0 && math.Abs(float64(row[i])-u.Centre) > runawayDeviations*u.Scale {
				r.away[i] = true
			}
		}
	}
}

// warnings has one that ends with the advice, or none.
func (r *runaways) warnings(advice string) []string {
	var names []string
	for i, away := range r.away {
		if away {
			names = append(names, r.names[i])
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("the output of %s goes over %d deviations from its usual level, so the model is likely unstable on its own output; %s",
		phrase.Names(names), runawayDeviations, advice)}
}
