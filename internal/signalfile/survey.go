package signalfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// maxSurveyBytes bounds the start of a stream that is kept while its second class is awaited.
const maxSurveyBytes = 64 << 20

// surveyLabels finds the two classes of each label channel, and leaves in to be read from its start.
// It reads all of a file, so that too many classes are refused before any work and listed in full, and
// of a stream only as much as shows two.
func surveyLabels(in *input, path string, options Options) ([]*dictionary, error) {
	var head bytes.Buffer
	ahead := *in
	if in.size == Unknown {
		ahead.Reader, in.Reader = io.TeeReader(in.Reader, &head), io.MultiReader(&head, in.Reader)
	} else {
		ahead.Reader = io.NewSectionReader(in.file, 0, in.size)
	}
	r := &Reader{in: ahead}
	var err error
	if r.source, err = parse(ahead, path, options); err != nil {
		return nil, err
	}
	defer r.closeScratch()
	if err := r.choose(Options{Select: []string{options.Labels}, Labels: options.Labels}); err != nil {
		return nil, err
	}
	found := r.pick.labels
	for _, d := range found {
		if d.limit = maxSurveyed; options.Classes != nil {
			d.classes = slices.Clone(options.Classes(d.channel))
			d.given = d.classes != nil
		}
	}

	lacksClass := func(d *dictionary) bool { return len(d.classes) < 2 }
	for b := r.NewBlock(64); in.size != Unknown || slices.ContainsFunc(found, lacksClass) && head.Len() < maxSurveyBytes; {
		if err := r.read(b); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	for _, d := range found {
		if err := d.settle(in.size != Unknown); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// settle ends a survey, which saw all of the input or not, and puts the classes in order.
func (d *dictionary) settle(sawAll bool) error {
	switch n := len(d.classes); {
	case n > 2 && sawAll:
		return d.tooMany("")
	case n > 2:
		return d.tooMany("at least ")
	case n == 1:
		return fmt.Errorf("%s shows only the class %s; name both with --classes", quoted(d.channel), quoted(d.classes[0]))
	case n == 0:
		return fmt.Errorf("%s shows no label to learn from; check --label, or give a trained checkpoint with --state", quoted(d.channel))
	case !d.given:
		slices.SortFunc(d.classes, CompareLabels)
	}
	clear(d.codes)
	d.limit = 2
	return nil
}
