package edf

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rffbank/rffbank/internal/fileio/spool"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// annotator adds annotations to what another encoder writes. How much room they need is known only at the end.
// So they wait in scratch space, and then the finished file gains one annotation signal. The file's own stay as they are.
type annotator struct {
	format.Encoder
	out *format.Output
	// source is the file whose records are copied, or nil.
	source *file
	// There are count annotations, of so many bytes in all and at most.
	count, bytes, longest int64
}

// stream is the annotations' place in scratch space, after those that the encoders use.
func (a *annotator) stream() int { return len(a.out.Channels) }

// Annotate keeps an annotation as EDF+ spells it: "+onset\x15duration\x14text\x14\x00".
func (a *annotator) Annotate(row, rows int64, text string) error {
	onset, err := a.timeOf(row)
	if err != nil {
		return err
	}
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	duration := spellSeconds(float64(rows) / a.out.Selected.Rate)
	entry := spellOnset(onset) + "\x15" + duration + "\x14" + text + "\x14\x00"
	a.count, a.bytes, a.longest = a.count+1, a.bytes+int64(len(entry)), max(a.longest, int64(len(entry)))
	return a.out.Scratch.Write(a.stream(), spool.AppendText(nil, entry))
}

// timeOf returns a row's time in seconds. An EDF+ record says when it starts, which may be after a break.
func (a *annotator) timeOf(row int64) (float64, error) {
	f, rate := a.source, a.out.Selected.Rate
	if f == nil || len(f.annotations) == 0 {
		return float64(row) / rate, nil
	}
	perRecord := int64(f.channels[a.out.Channels[0].Index].samples)
	start, ok, err := f.readOnset(row / perRecord)
	if !ok {
		return float64(row) / rate, err
	}
	return start + float64(row%perRecord)/rate, nil
}

// spellSeconds is exact for any multiple of a duration that fits a header.
func spellSeconds(seconds float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(seconds, 'f', numberWidth-1, 64), "0"), ".")
}

func spellOnset(seconds float64) string {
	if seconds < 0 {
		return spellSeconds(seconds)
	}
	return "+" + spellSeconds(seconds)
}

func (a *annotator) Finish(rows int64) error {
	if err := a.Encoder.Finish(rows); err != nil || a.count == 0 {
		return err
	}
	old, err := a.writtenFile()
	if err != nil {
		return err
	}
	if len(old.header.signals) == maxSignals {
		a.out.Warn(fmt.Sprintf("a file of %d signals has no room for annotations; list them with --events", maxSignals))
		return nil
	}
	records := old.header.claimedRecords()
	// A record's room is filled until the next annotation does not fit, so it holds at least its share.
	room := (a.bytes+records-1)/records + a.longest
	if len(old.annotations) == 0 {
		room += int64(len(spellOnset(float64(records)*old.duration))) + numberWidth + 3
	}
	samples := (room + int64(old.stored.Size) - 1) / int64(old.stored.Size)
	room = samples * int64(old.stored.Size)
	if samples > maxRecords {
		return errors.New("there are too many annotations for so few data records")
	}

	h := a.withAnnotationSignal(old.header, samples)
	if err := a.spreadRecords(old, h.size(), room); err != nil {
		return err
	}
	if err := a.writeAnnotations(old, h.size(), room); err != nil {
		return err
	}
	_, err = a.out.File.WriteAt(h.marshal(), 0)
	return err
}

// writtenFile describes the output as the other encoder left it.
func (a *annotator) writtenFile() (*file, error) {
	var h header
	if err := h.readFields(a.out.File); err != nil {
		return nil, err
	}
	count, err := parseCount("number of signals", h.signalCount, 1)
	if err != nil {
		return nil, err
	}
	h.signals = make([]signal, count)
	if err := h.readFields(a.out.File); err != nil {
		return nil, err
	}
	f := &file{in: a.out.File, header: h, stored: h.stored()}
	if f.duration, err = parseNumber("duration of a record", h.duration); err != nil {
		return nil, err
	}
	_, err = f.layOut(&format.Source{})
	return f, err
}

// withAnnotationSignal returns an EDF+ or BDF+ header with one more signal.
func (a *annotator) withAnnotationSignal(h header, samples int64) header {
	family := "EDF"
	if h.isBDF() {
		family = "BDF"
	}
	if !strings.HasPrefix(h.reserved, family+"+") {
		h.makePlus(family, a.out.Warn)
	}
	low, high := h.stored().Limits()
	h.signals = append(slices.Clone(h.signals), signal{
		label: family + " Annotations", physicalMin: "-1", physicalMax: "1",
		digitalMin: strconv.Itoa(int(low)), digitalMax: strconv.Itoa(int(high)), samples: strconv.FormatInt(samples, 10),
	})
	h.signalCount, h.length = strconv.Itoa(len(h.signals)), strconv.FormatInt(h.size(), 10)
	return h
}

// spreadRecords moves the records apart to leave room after each. It starts with the last, so none is overwritten.
func (a *annotator) spreadRecords(old *file, start, room int64) (err error) {
	var record []byte
	for index := old.header.claimedRecords() - 1; index >= 0; index-- {
		if record, err = old.readRecord(record, index); err != nil {
			return err
		}
		if _, err := a.out.File.WriteAt(record, start+index*(old.recordBytes()+room)); err != nil {
			return err
		}
	}
	return nil
}

// writeAnnotations fills the room after each record. In a file's first annotation signal, that starts with the record's time.
func (a *annotator) writeAnnotations(old *file, start, room int64) (err error) {
	entries, left := a.out.Scratch.Reader(a.stream()), a.count
	p, next := make([]byte, room), ""
	for index := range old.header.claimedRecords() {
		clear(p)
		used := 0
		if len(old.annotations) == 0 {
			used = copy(p, spellOnset(float64(index)*old.duration)+"\x14\x14\x00")
		}
		for ; left > 0; left-- {
			if next == "" {
				if next, err = entries.ReadText(); err != nil {
					return err
				}
			}
			if used+len(next) > len(p) {
				break
			}
			used += copy(p[used:], next)
			next = ""
		}
		if _, err := a.out.File.WriteAt(p, start+index*(old.recordBytes()+room)+old.recordBytes()); err != nil {
			return err
		}
	}
	return nil
}
