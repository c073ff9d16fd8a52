package bank

import (
	"cmp"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

func (s *savedBank) readDesigns() ([]drawnDesign, error) {
	drawn := make([]drawnDesign, len(s.designs))
	for k, d := range s.designs {
		drawn[k].design = d
		for _, m := range d.candidates {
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
type destination func(stage.Key) (*Bank, int)

// loader hands records to the stages of their banks.
type loader struct {
	*savedBank
	to     destination
	record stage.Record
	// last is the bank that had the last record, and has yet to settle.
	last *Bank
}

// readStates reads the rest of the checkpoint. channels is as in stage.Record.
func (s *savedBank) readStates(to destination, channels []int) error {
	l := &loader{savedBank: s, to: to, record: stage.Record{Reader: s.in, Format: s.format, Coverage: s.config.Coverage, Channels: channels}}
	var err error
	if s.format < 3 {
		err = l.readFormat2()
	} else {
		err = s.eachRecord(l.load)
	}
	if l.last != nil {
		err = cmp.Or(err, l.last.stages.settle())
	}
	return cmp.Or(err, s.finish())
}

// load gives what is left of the current record to a stage.
func (l *loader) load(name string, key stage.Key) error {
	b, index := l.to(key)
	if index < 0 || l.in.Err() != nil {
		return nil //nolint:nilerr // The reader keeps its error for finish.
	}
	if last := l.last; last != b && last != nil {
		if err := last.stages.settle(); err != nil {
			return err
		}
	}
	l.last, l.record.Key = b, key
	l.record.Index = index
	if s := b.stages.named(name); s != nil {
		return s.Load(&l.record)
	}
	l.in.Fail("is of a stage that the bank lacks")
	return nil
}

// eachRecord reads the stage's name and the key of each record, up to the one that ends the checkpoint.
func (s *savedBank) eachRecord(use func(name string, key stage.Key) error) error {
	// series is the records of a stage that differ only in their index.
	type series struct {
		name  string
		scope stage.Scope
		piece int
	}
	seen := map[series][]bool{}
	counts := []int{stage.OfChannel: s.config.Channels, stage.OfFilter: len(s.wirings), stage.OfBank: 1, stage.OfInputs: len(s.wirings)}
	for {
		s.in.Next()
		name := s.in.Text()
		if name == "" {
			return nil
		}
		key := stage.Key{Scope: stage.Scope(s.in.Int(int64(len(counts) - 1)))}
		key.Index, key.Piece = int(s.in.Int(int64(counts[key.Scope]-1))), int(s.in.Int(stage.MaxPiece))
		of := series{name, key.Scope, key.Piece}
		if seen[of] == nil {
			seen[of] = make([]bool, counts[key.Scope])
		}
		if seen[of][key.Index] {
			s.in.Fail("repeats an earlier one")
		}
		seen[of][key.Index] = true
		if s.in.Err() != nil {
			return nil //nolint:nilerr // The reader keeps its error for finish.
		}
		if err := use(name, key); err != nil {
			return err
		}
	}
}

func (s *savedBank) finish() error {
	if err := s.in.Finish(); err != nil {
		return checkpointError(err)
	}
	return nil
}
