package recording

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/recording/internal/chlist"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// maxSurveyBytes bounds the start of a pipe that is kept while its second class is awaited.
const maxSurveyBytes = 64 << 20

// surveyLabels finds the two classes of each label channel, and leaves in to be read from its start.
// It reads all of a file, so that too many classes are refused before any work and listed in full, and
// of a pipe only as much as shows two.
func surveyLabels(in *input, options Options) (found []*format.Labels, err error) {
	var head bytes.Buffer
	ahead := *in
	if in.piped() {
		ahead.Reader, in.Reader = io.TeeReader(in.Reader, &head), io.MultiReader(&head, in.Reader)
	} else if ahead.Reader, err = in.Reopen(); err != nil {
		return nil, err
	}
	r := &Reader{in: &ahead}
	defer r.closeSource()
	if err := r.parse(options); err != nil {
		return nil, err
	}
	indices, err := chlist.NewFinder(r.source.Info.Channels).Resolve(options.Labels)
	if err != nil {
		return nil, err
	}
	for _, c := range pick.At(r.source.Info.Channels, indices) {
		var given []string
		if options.Classes != nil {
			given = options.Classes(c.Name)
		}
		found = append(found, format.NewLabels(c.Name, given))
	}
	if err := r.choose(Options{Select: []string{options.Labels}, Labels: options.Labels}, found); err != nil {
		return nil, err
	}

	lacksClass := func(l *format.Labels) bool { return len(l.Classes()) < 2 }
	b := format.Block{Data: r.NewBlock(64).Data}
	for !in.piped() || slices.ContainsFunc(found, lacksClass) && head.Len() < maxSurveyBytes {
		if err := r.read(&b, false); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for i := 0; i < len(b.Data) && !in.piped(); i++ {
			found[i%b.Channels].Count(b.Data[i])
		}
	}
	for _, l := range found {
		if err := l.Settle(!in.piped()); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// codeLabels replaces the label columns' values, read from a binary file, with codes.
func (r *Reader) codeLabels(b *format.Block) error {
	for column, labels := range r.chosen.Labels {
		if labels == nil {
			continue
		}
		for row := range b.Rows {
			code, err := labels.Code(r.source.Stored.Format(b.Value(row, column)))
			if err != nil {
				return err
			}
			b.Set(row*b.Channels+column, code)
		}
	}
	return nil
}
