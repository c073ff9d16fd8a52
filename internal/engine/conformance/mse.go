package conformance

import (
	"fmt"
	"math"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// checkMSE wants the error over the second half of a long run, averaged over 50 filters, within 0.2 dB of
// the reference's.
func checkMSE(factory backend.Factory, shape backend.Shape, size Size) error {
	spec := newSpec(shape, 50)
	rows := size.pick(300, 1200)
	t := trial{spec: spec, in: signals(spec, rows, 6), blocks: []int{256}}
	var dB [2]float64
	for k, f := range []backend.Factory{factory, reference} {
		o, err := t.run(f)
		if err != nil {
			return err
		}
		sum := 0.0
		for row := rows / 2; row < rows; row++ {
			for i, filter := range spec.Filters {
				e := float64(t.in[row*spec.Channels+filter.Target] - o.out[row*len(spec.Filters)+i])
				sum += e * e
			}
		}
		dB[k] = 10 * math.Log10(sum/float64(rows/2*len(spec.Filters)))
	}
	if !(math.Abs(dB[0]-dB[1]) <= 0.2) {
		return fmt.Errorf("the mean squared error is %.2f dB, and the reference's %.2f dB", dB[0], dB[1])
	}
	return nil
}
