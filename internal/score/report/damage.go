package report

import "github.com/rffbank/rffbank/internal/score/damage"

// damageData is what damage.js draws for clean --array.
type damageData struct {
	Map     []damage.Patch  `json:"map"`
	Bad     []int           `json:"bad"`
	Repairs []plottedRepair `json:"repairs"`
}

type plottedRepair struct {
	Channel int          `json:"channel"`
	Kind    string       `json:"kind"`
	Row     int64        `json:"row"`
	Rows    int64        `json:"rows"`
	First   int64        `json:"first"`
	Excerpt pair[packed] `json:"excerpt"`
}

// damageOf returns nil for a run that was not of an array.
func damageOf(run Run) *damageData {
	if run.Damage == nil {
		return nil
	}
	d := &damageData{Map: run.Damage.Map(), Bad: []int{}, Repairs: []plottedRepair{}}
	for _, c := range run.Array.Bad {
		d.Bad = append(d.Bad, c.Index)
	}
	for _, r := range run.Damage.Repairs() {
		excerpt := pair[packed]{packSamples(r.Before), packSamples(r.After)}
		d.Repairs = append(d.Repairs, plottedRepair{r.Channel, r.Mark.String(), r.Row, r.Rows, r.First, excerpt})
	}
	return d
}
