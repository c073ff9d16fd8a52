package bank

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/formula"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage/freerun"
)

// Export writes the trained models of a Predict or Classify bank as JSON: their taps, units, features and weights.
// docs/reference.md gives the formula that makes a frozen bank's predictions from them.
func (b *Bank) Export(w io.Writer) error {
	var file formula.File
	err := b.use(func() error {
		c := &b.config
		if c.Job != Predict && c.Job != Classify {
			return fmt.Errorf("the output of the %s job is no formula of its inputs; only a model that predicts can be exported", c.Job)
		}
		file.Header = formula.Header{Format: formula.Format, Version: formula.Version, Names: slices.Clone(c.Names), Delay: c.Delay}
		return b.filters.Each(b.filters.All(), func(i int, states []backend.State) {
			f := b.filters.Formula(i, states)
			if systems := find[*freerun.Stage](b.stages); systems != nil {
				f = systems.Formula(i, f)
			}
			f.Parts = slices.DeleteFunc(f.Parts, func(p formula.Part) bool { return p.Share == 0 })
			c.restoreFormula(&f)
			file.Filters = append(file.Filters, f)
		})
	})
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(file)
}
