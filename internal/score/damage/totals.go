package damage

import "github.com/rffbank/rffbank/internal/score/summary"

// A channel is bad if badShare of its samples are damaged, or its last badRows all are.
const (
	badShare = 0.2
	badRows  = 500
)

// Totals sums up a log that is closed. isolated lists the channels that have no useful neighbour.
func (l *Log) Totals(names []string, isolated []int) *summary.Array {
	a := &summary.Array{Stretches: l.stretches, Bad: []summary.BadChannel{}, Isolated: []summary.Named{}}
	samples := int64(0)
	for c, ch := range l.channels {
		if ch.ignored {
			continue
		}
		samples += l.rows
		a.Repaired += ch.repaired
		a.Unrepaired += ch.unrepaired
		if l.isBad(c) {
			a.Bad = append(a.Bad, summary.BadChannel{Named: summary.Named{Index: c, Name: names[c]}, Rebuilt: l.isRebuilt(c)})
		}
	}
	for _, c := range isolated {
		if !l.channels[c].ignored && !l.isBad(c) {
			a.Isolated = append(a.Isolated, summary.Named{Index: c, Name: names[c]})
		}
	}
	a.RepairedShare = float64(a.Repaired) / float64(max(samples, 1))
	a.UnrepairedShare = float64(a.Unrepaired) / float64(max(samples, 1))
	return a
}

func (l *Log) isBad(c int) bool {
	ch := &l.channels[c]
	return float64(ch.repaired+ch.unrepaired) > badShare*float64(l.rows) || ch.run >= badRows
}

func (l *Log) isRebuilt(c int) bool {
	ch := &l.channels[c]
	return float64(ch.unrepaired) <= badShare*float64(l.rows) && ch.unrepairedRun < badRows
}
