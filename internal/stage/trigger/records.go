package trigger

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/rffbank/rffbank/internal/codec/records"
)

func (f *Follower) write(out *records.Writer) {
	l, c := &f.line, &f.counter
	out.Int(int64(f.Verdict))
	out.Floats(float64(l.rest), float64(l.last), float64(c.last))
	for _, count := range []int32{l.changing, l.active, l.unitSteps, c.skipping} {
		out.Int(int64(count))
	}
	out.Bool(l.fired)
	out.Bool(c.started)
}

func readFollower(in *records.Reader) (f Follower) {
	l, c := &f.line, &f.counter
	f.Verdict = Verdict(in.Int(int64(Counts)))
	var codes [3]float64
	in.Floats(codes[:])
	l.rest, l.last, c.last = float32(codes[0]), float32(codes[1]), float32(codes[2])
	for _, count := range []*int32{&l.changing, &l.active, &l.unitSteps, &c.skipping} {
		*count = int32(in.Int(maxCode))
	}
	l.fired, c.started = in.Bool(), in.Bool()
	return f
}

// Checkpoints of formats 1 and 2 keep a follower in its channel's name, as in "ch3 {trigger 0 0 0 0 true}".
var (
	verdictWords    = []string{Signal: "", Silent: "silent", Codes: "trigger", Counts: "counter"}
	nameWithVerdict = regexp.MustCompile(`(?s)^(.*) \{(silent|trigger|counter)(?: ([^{}]+))?\}$`)
)

// SplitName takes such a name apart. Any other comes back as it is, with the follower of a Signal.
func SplitName(saved string) (name string, f Follower) {
	parts := nameWithVerdict.FindStringSubmatch(saved)
	if parts == nil {
		return saved, f
	}
	f.Verdict = Verdict(slices.Index(verdictWords, parts[2]))
	var err error
	switch l, c := &f.line, &f.counter; {
	case parts[3] == "":
	case f.Verdict == Counts:
		_, err = fmt.Sscanf(parts[3], "%v %t %d", &c.last, &c.started, &c.skipping)
	default:
		_, err = fmt.Sscanf(parts[3], "%v %d %d %d %t", &l.last, &l.changing, &l.active, &l.unitSteps, &l.fired)
	}
	if err != nil {
		return saved, Follower{}
	}
	return parts[1], f
}
