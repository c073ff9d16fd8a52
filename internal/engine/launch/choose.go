package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// KernelVariable is the environment variable that may name a kernel to put before all others.
const KernelVariable = "RFFBANK_GPU_KERNEL"

// Choose returns the first kernel that takes a shape. Kernels round differently, so the choice does not depend
// on the block, the number of filters or the device.
func Choose(s backend.Shape) (Variant, error) {
	if s.Rule.HasDictionary() {
		return Variant{}, errors.New("a dictionary grows in float64, and runs only on the CPU: " +
			"use the cpu backend, or an algorithm with random features")
	}
	variants := Variants()
	if name := os.Getenv(KernelVariable); name != "" {
		i := slices.IndexFunc(variants, func(v Variant) bool { return v.Name() == name })
		if i < 0 {
			return Variant{}, fmt.Errorf("%s is %q, and no kernel has that name: unset it, or take a name from make kernel-report", KernelVariable, name)
		}
		variants = slices.Insert(variants, 0, variants[i])
	}
	for _, v := range variants {
		if v.takes(s) {
			return v, nil
		}
	}
	return Variant{}, fmt.Errorf("no kernel takes %d features: the limits are %d with a matrix and %d without",
		s.Features(), backend.MaxMatrixFeatures, backend.MaxFeatures)
}

func (v Variant) takes(s backend.Shape) bool {
	if !v.Model.Runs(s.Rule) || s.Features() > v.Features {
		return false
	}
	if v.Lines == AnyLines {
		return true
	}
	if s.Horizon > 1 && v.Lines != RingLines || s.Centred != (v.Lines == CentredLines) {
		return false
	}
	switch inputs := s.Sources() - 1; v.Lines {
	case RingLines, LinearLines:
		return (v.Lines == RingLines || s.Cosines == 0) && inputs <= v.Threads && s.History().Length <= RingWords
	case ShortLine:
		return readsNewest(s) && inputs == 0 && len(s.Taps) <= ShortLags
	default:
		return readsNewest(s) && inputs <= v.chipInputs() && len(s.Taps) <= v.chipTaps()
	}
}

// readsNewest reports whether the taps are the newest samples of each source in turn, with none left out.
func readsNewest(s backend.Shape) bool {
	var newest []backend.Tap
	for source, depth := range s.Depths() {
		if source == backend.Target {
			newest = backend.OwnPast(depth, 1)
			continue
		}
		for lag := range depth {
			newest = append(newest, backend.Tap{Source: source, Lag: lag})
		}
	}
	return slices.Equal(s.Taps, newest)
}

// chipTaps and chipInputs are the most that a kernel's lines in shared memory hold.
func (v Variant) chipTaps() int   { return min(v.Features, ChipTaps) }
func (v Variant) chipInputs() int { return max(v.Threads, ChipInputs) }
