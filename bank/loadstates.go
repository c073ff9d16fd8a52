package bank

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

func (s *savedBank) readRecipes() ([]drawnRecipe, error) {
	drawn := make([]drawnRecipe, len(s.recipes))
	for k, r := range s.recipes {
		drawn[k].recipe = r
		for _, m := range r.models {
			s.in.Next()
			features := backend.FeatureMap{Freq: s.in.AppendFloats(nil), Phase: s.in.AppendFloats(nil)}
			if len(features.Phase) != m.shape.Cosines || len(features.Freq) != m.shape.Cosines*len(m.shape.Taps) {
				s.in.Fail("has the wrong number of random features")
			}
			drawn[k].maps = append(drawn[k].maps, features)
		}
	}
	if err := s.in.Err(); err != nil {
		return nil, checkpointError(err)
	}
	return drawn, nil
}

// destination returns the bank that a saved channel or filter goes to, and its index there, or −1 to leave it out.
type destination func(saved int) (*Bank, int)

func (s *savedBank) readStates(channels, filters destination) error {
	for saved := range s.config.Channels {
		s.in.Next()
		if b, c := channels(saved); c >= 0 && s.in.Err() == nil {
			s.readChannel(b, c)
		}
	}

	outputs, seen := s.outputs(), make([]bool, s.countModels())
	var waiting importer
	for range seen {
		s.in.Next()
		model := int(s.in.Int(int64(len(seen) - 1)))
		if seen[model] {
			s.in.Fail("repeats a filter")
		}
		if s.in.Err() != nil {
			break
		}
		seen[model] = true
		saved, first := slices.BinarySearchFunc(outputs, model, func(o backend.Output, model int) int { return o.First - model })
		if !first {
			saved--
		}
		if b, i := filters(saved); i >= 0 {
			if err := waiting.makeRoom(b); err != nil {
				return err
			}
			s.readModel(&waiting, i, model-outputs[saved].First)
		}
	}
	if err := s.in.Err(); err != nil {
		return checkpointError(err)
	}
	return waiting.flush()
}

func (s *savedBank) readChannel(b *Bank, c int) {
	for column := c; column < b.config.width(); column += b.config.Channels {
		b.watch.Import(column, readWatched(s.in))
	}
	readDelayed(s.in, &b.targets, c)
	if b.hum != nil {
		if err := b.hum.Import(s.in.AppendFloats(nil), c); err != nil {
			s.in.Fail("says that " + err.Error())
		}
	}
}

// readModel reads model k of a filter.
func (s *savedBank) readModel(to *importer, filter, k int) {
	b := to.bank
	o := b.outputs[filter]
	st := to.add(o.First + k)
	readState(s.in, st, b.spec.ShapeOf(o.First+k))
	readArbiter(s.in, &st.Arbiter, role{o.Kind, k == 0})
	if k == 0 && b.bands != nil {
		b.readBand(s.in, filter, s.config.Coverage)
	}
}

func (s *savedBank) finish() error {
	if err := s.in.Finish(); err != nil {
		return checkpointError(err)
	}
	return nil
}

// importer holds states on their way to one bank at a time.
type importer struct {
	bank *Bank
	*batch
}

// makeRoom readies the importer for one more state of a bank.
func (im *importer) makeRoom(b *Bank) error {
	if b == im.bank && !im.full() {
		return nil
	}
	if err := im.flush(); err != nil {
		return err
	}
	if b != im.bank {
		im.bank, im.batch = b, newBatch(&b.spec, true)
	}
	return nil
}

func (im *importer) flush() error {
	if im.bank == nil {
		return nil
	}
	defer im.empty()
	return im.bank.fail(im.bank.backend.Import(im.filters, im.states))
}
