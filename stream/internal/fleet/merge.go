package fleet

import (
	"context"
	"encoding/binary"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/spool"
)

// Merge returns one bank that has learned from all the series, as a checkpoint needs. If they are in several
// groups, a new bank steps the recorded samples again. Only Close may follow.
func (f *Fleet) Merge(ctx context.Context) (*bank.Bank, error) {
	if len(f.groups) == 1 {
		return f.groups[0].bank, nil
	}
	records := make([]*spool.Reader, len(f.series))
	for i := range records {
		records[i] = f.record.Reader(i)
	}
	if err := f.reload(records, f.Calibrate); err != nil {
		return nil, err
	}
	whole, err := f.newGroup(f.series)
	if err != nil {
		return nil, err
	}
	f.groups = append(f.groups, whole)
	discard := func(index int, _, _ []float32) error {
		f.series[index].out = nil
		return nil
	}
	for {
		if err := f.reload(records, blockRows); err != nil || whole.longest() == 0 {
			return whole.bank, err
		}
		if err := f.stepGroup(ctx, whole, discard); err != nil {
			return nil, err
		}
	}
}

// reload gives each series up to so many more of its recorded samples.
func (f *Fleet) reload(records []*spool.Reader, rows int) error {
	for i, s := range f.series {
		samples := make([]float32, min(rows, s.length))
		if err := binary.Read(records[i], binary.LittleEndian, samples); err != nil {
			return err
		}
		s.in, s.length = append(s.in, samples...), s.length-len(samples)
	}
	return nil
}
