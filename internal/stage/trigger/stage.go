package trigger

import (
	"github.com/rffbank/rffbank/internal/stage"
)

// Stage puts the input of triggers and auxiliary channels in place of their filters' output. The filters run all the same, so a bank
// and its checkpoint have one shape with or without them, and a filter is ready if its channel proves a signal.
type Stage struct {
	// roles is nil, or has each channel's. targets has each filter's channel.
	roles   []stage.Role
	targets []int
	// followers has the channels that the first rows showed to be no signal, whatever their roles are now.
	followers map[int]*Follower
	passing   []passing
	// rows counts those that this stage has stepped.
	rows int64
	// leavesSilent is whether a channel that has shown no code keeps the earlier stages' output.
	leavesSilent bool
}

// passing is a channel that passes through for as long as its values allow.
type passing struct {
	Found
	filters []int
	// follower is nil if the channel passes because of its role.
	follower *Follower
}

// Found is a channel that has passed through.
type Found struct {
	Channel int
	// Auxiliary says that it is no trigger, and passes because of that role.
	Auxiliary bool
	// ByValues says that its values showed it to be one, and not its role.
	ByValues bool
	// Late says that it was only silent when the bank was made or loaded, and has shown a code since.
	Late bool
	// Until is nil, or the first row that was filtered after all, because the values had become a signal's.
	// Rows count from when the bank was made or loaded.
	Until *int64
}

// New takes each channel's role, or nil, and each filter's target. In an array a silent channel may be a dead sensor,
// which an earlier stage has rebuilt.
func New(roles []stage.Role, targets []int, array bool) *Stage {
	s := &Stage{leavesSilent: array, roles: roles, targets: targets, followers: map[int]*Follower{}}
	s.list()
	return s
}

// list finds the channels that pass.
func (s *Stage) list() {
	s.passing = nil
	if s.roles == nil {
		return
	}
	places := map[int]int{}
	for i, c := range s.targets {
		p := passing{Found: Found{Channel: c, Auxiliary: s.roles[c] == stage.Auxiliary}}
		switch follower := s.followers[c]; {
		case s.roles[c] == stage.Surveyed && follower != nil:
			p.follower, p.ByValues, p.Late = follower, true, !follower.IsTrigger()
		case !s.roles[c].Passes():
			continue
		}
		if _, listed := places[c]; !listed {
			places[c], s.passing = len(s.passing), append(s.passing, p)
		}
		s.passing[places[c]].filters = append(s.passing[places[c]].filters, i)
	}
}

// Calibrate judges the surveyed channels by the first rows.
func (s *Stage) Calibrate(first *stage.Frame) error {
	clear(s.followers)
	for c, role := range s.roles {
		if role != stage.Surveyed {
			continue
		}
		if follower := Survey(first.In, len(s.roles), c); follower.Verdict != Signal {
			s.followers[c] = &follower
		}
	}
	s.list()
	return nil
}

// Step implements stage.Stage.
func (s *Stage) Step(f *stage.Frame) error {
	channels := len(f.In) / f.Rows()
	for k := range s.passing {
		p := &s.passing[k]
		for row := 0; row < f.Length(p.Channel) && p.Until == nil; row++ {
			v := f.In[row*channels+p.Channel]
			if p.follower != nil && !p.follower.Accepts(v) {
				p.Until = new(s.rows + int64(row))
				delete(s.followers, p.Channel)
				break
			}
			if p.isTrigger() || !s.leavesSilent {
				p.write(f, row*len(s.targets), v)
			}
		}
	}
	s.rows += int64(f.Rows())
	return nil
}

func (p *passing) isTrigger() bool { return p.follower == nil || p.follower.IsTrigger() }

// write passes a sample on to the row of output that starts at an index.
func (p *passing) write(f *stage.Frame, at int, v float32) {
	// The gaps of a counter or a dead channel are filled as usual.
	keepsGaps := p.isTrigger() && (p.follower == nil || p.follower.Verdict != Counts)
	for _, i := range p.filters {
		if keepsGaps || v-v == 0 {
			f.Out[at+i] = v
		}
		if f.Damage != nil && p.isTrigger() {
			f.Damage[at+i] = stage.Passed
		}
	}
}

// Triggers leaves out the channels that were silent and have shown no code.
func (s *Stage) Triggers() (found []Found) {
	for _, p := range s.passing {
		if p.isTrigger() {
			found = append(found, p.Found)
		}
	}
	return found
}

// Save writes a record for each channel that is no signal so far. So a resumed run need not wait for rows to judge
// by, and judges as one whole run would.
func (s *Stage) Save(w *stage.Writer, part stage.Part) error {
	for _, c := range part.Channels {
		if follower := s.followers[c]; follower != nil {
			w.Begin(stage.Key{Scope: stage.OfChannel, Index: c})
			follower.write(w.Writer)
			w.End()
		}
	}
	return nil
}

// Load implements stage.Stage.
func (s *Stage) Load(r *stage.Record) error {
	if r.Scope != stage.OfChannel {
		r.Fail("is not a channel's verdict")
	}
	s.Follow(r.Index, readFollower(r.Reader))
	return nil
}

// Follow carries on with a channel from where a follower stands. It takes effect at Settle.
func (s *Stage) Follow(channel int, f Follower) { s.followers[channel] = &f }

// Renew implements stage.Renewer.
func (s *Stage) Renew(channel int, _ []float32) { delete(s.followers, channel) }

// Settle implements stage.Settler.
func (s *Stage) Settle() error {
	s.list()
	return nil
}

// Close implements stage.Stage.
func (*Stage) Close() error { return nil }
