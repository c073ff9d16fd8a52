package neighbours

import (
	"math"

	"github.com/rffbank/rffbank/internal/engine/pool"
)

// Block is consecutive rows × channels.
type Block struct {
	// In is the recording. NaN and ±Inf are missing.
	In []float32
	// Out comes with plain clean's output, which a channel with no useful neighbour keeps. It leaves repaired.
	Out []float32
	// Scores is nil, or comes with plain clean's. It leaves with each impulse's, pop's or noisy sample's distance from
	// its estimate, in deviations of the innovation.
	Scores []float32
	// Marks is nil, or gets each sample's damage.
	Marks []Mark
	// Frozen repairs with the models as they are.
	Frozen bool
}

// Repairer repairs the channels of an array from one another. It is for one goroutine at a time.
type Repairer struct {
	channels []channel
	history  history
	// rows counts the rows stepped. Those before taught are learned already, by Calibrate.
	rows, taught int64
	// While calibrating, a channel may seem isolated only because of its damage, and so is judged all the same.
	calibrating bool

	// The rest describes only the row in hand.
	in, out, scores []float32
	marks           []Mark
	views           []view
	convicted       []int
	signs           signs
	// blackout is whether no channel at all is moving.
	blackout bool

	workers []scratch
	pool    *pool.Pool
	// task is what the pool is doing to each channel, stripe channels a job.
	task   func(r *Repairer, c int, s *scratch)
	stripe int
}

// channel is all that is kept for one channel besides its history. Its fields are exported for encoding/binary.
type channel struct {
	// Level is the slow mean of the repaired samples. Started is false until there has been one.
	Level   float64
	Started bool
	// Swings and Residuals are the latest, newest first.
	Swings    [ownOrder]float64
	Residuals [residualOrder]float64
	// Threshold is the size of a jump that is damage, in deviations. If it is infinite, only gaps are.
	Threshold float64
	// Settling counts down the rows in which the past is partly a guess, so that a jump means little.
	Settling int32
	// Jumps counts those of the last stretch, if it was brief and has only just ended.
	Jumps int32
	// Strays counts the latest rows, up to impulseRows+1, that may be the start of a jump.
	Strays int32
	// Spikes counts recent impulses that the neighbours did not share.
	Spikes float64
	// Reach is the greatest recent surprise that the neighbours shared, such as a blink's.
	Reach float64
	// Shift is the last lasting change of level that was accepted.
	Shift float64
	// Written is the last sample of output.
	Written float32

	Activity  activity
	Stillness stillness
	Roughness roughness
	Model     model
	Stretch   stretch
}

// view is what a channel shows its neighbours in the row in hand.
type view struct {
	activity
	// surprise is this row's, and before is the Peak of the last row.
	surprise, before float64
	// bad is whether the channel is unfit to be read. Its own past may say that it jumped, or that it is nearly still.
	bad, suspect, still bool
	// patched is whether plain clean's replacement stands. The activity is then calm, as if there had been no surprise.
	patched bool
	calm    activity
	// settling is whether a stretch has just ended.
	settling bool
	// revision is a change of mind about the rows before this one, which Offline can still act on.
	revision revision
}

// revision gives a mark to so many rows.
type revision struct {
	rows int32
	mark Mark
}

// New returns a repairer for one channel a threshold, which uses at most so many threads. Close it when done.
func New(thresholds []float64, threads int) *Repairer {
	n := len(thresholds)
	r := &Repairer{
		channels: make([]channel, n), history: newHistory(n), views: make([]view, n), marks: make([]Mark, n),
		signs: newSigns(n), workers: make([]scratch, max(min(threads, n), 1)),
	}
	for c, threshold := range thresholds {
		r.channels[c] = channel{Threshold: threshold}
	}
	r.pool = pool.New(len(r.workers), func(worker, job int) {
		for c := job * r.stripe; c < min((job+1)*r.stripe, n); c++ {
			r.task(r, c, &r.workers[worker])
		}
	})
	return r
}

// Bytes is about the memory of a repairer for so many channels.
func Bytes(channels int) float64 {
	const history, rest = 4*historyRows/tileRows*tileStride + historyRows/8, 4096
	return float64(channels) * (history + rest)
}

// Close ends the repairer's threads.
func (r *Repairer) Close() { r.pool.Close() }

// Channels to a job: enough to pay for waking a thread.
const (
	rowStripe   = 256
	blockStripe = 8
)

// each does a task for every channel. A task changes only what belongs to its channel, and reads nothing that
// the same task changes for another. So the number of threads cannot matter.
func (r *Repairer) each(stripe int, task func(r *Repairer, c int, s *scratch)) {
	r.task, r.stripe = task, stripe
	r.pool.Run((len(r.channels) + stripe - 1) / stripe)
}

// Step repairs a block.
func (r *Repairer) Step(b Block) {
	n := len(r.channels)
	for at := 0; at < len(b.In); at += n {
		r.in, r.out, r.scores = b.In[at:at+n], b.Out[at:at+n], nil
		if b.Scores != nil {
			r.scores = b.Scores[at : at+n]
		}
		r.stepRow()
		if b.Marks != nil {
			copy(b.Marks[at:], r.marks)
		}
		if r.rows%blockRows == 0 && !b.Frozen {
			r.learn()
		}
	}
}

// stepRow is the four stages of the package's description.
func (r *Repairer) stepRow() {
	r.each(rowStripe, (*Repairer).screen)

	r.judge()

	r.blackout = true
	for c := range r.views {
		r.blackout = r.blackout && (r.views[c].bad || r.channels[c].Stillness.Repeats > 0)
	}
	for c := range r.views {
		if r.views[c].bad {
			r.repair(c)
		}
	}

	r.each(rowStripe, (*Repairer).follow)
	r.rows++
}

// judge gives the verdicts that need the neighbours. They take effect together, so the channels' order cannot matter.
func (r *Repairer) judge() {
	r.convicted = r.convicted[:0]
	for c := range r.views {
		switch v := &r.views[c]; {
		case v.bad:
		case v.suspect && r.jumped(c), v.still && r.diedAlone(c):
			r.convicted = append(r.convicted, c)
		case r.out[c] != r.in[c]:
			v.patched = r.takesPlain(c)
		}
	}
	for _, c := range r.convicted {
		r.views[c].bad = true
	}
	for c := range r.views {
		if ch := &r.channels[c]; r.views[c].patched {
			r.history.set(c, r.rows, float64(r.out[c])-ch.Level, true)
			ch.Activity = r.views[c].calm
		}
	}
}

// screen looks at a channel's new sample by its own past alone.
func (r *Repairer) screen(c int, _ *scratch) {
	ch, v, sample := &r.channels[c], &r.views[c], r.in[c]
	*v = view{activity: ch.Activity, settling: ch.Settling > 0}
	if missing(sample) {
		ch.begin(Gap)
		v.bad = true
		return
	}
	if !ch.Started {
		ch.Level, ch.Started, ch.Settling = float64(sample), true, settlingRows
	}
	r.screenStillness(c)
	swing := float64(sample) - ch.Level
	r.history.set(c, r.rows, swing, false)
	if ch.Stretch.Kind != Good {
		v.bad = true
		return
	}
	v.before, v.calm = ch.Activity.Peak, ch.Activity
	v.calm.add(0, 1)
	v.surprise = ch.Activity.add(swing-dot(ch.Model.OwnAR[:], ch.Swings[:]), ch.Model.Own)
	v.activity = ch.Activity
	v.suspect = v.surprise > suspectShare*ch.Threshold && (r.calibrating || !ch.Model.isolated())
}

// follow passes a good sample through, and watches for noise.
func (r *Repairer) follow(c int, s *scratch) {
	if r.views[c].bad {
		return
	}
	ch, m := &r.channels[c], &r.channels[c].Model
	sample := r.in[c]
	if r.views[c].patched {
		sample = r.out[c]
		r.marks[c], ch.Written = Impulse, sample
	} else {
		r.write(c, sample, Good, 0)
		ch.Stillness.accept(sample)
	}
	swing := float64(sample) - ch.Level
	residual := swing - r.history.fromNeighbours(m.taps(), &m.Weights, r.rows)
	innovation := residual - dot(m.ResidualAR[:], ch.Residuals[:])
	ch.advance(swing, residual)
	ch.Spikes *= 1 - 1.0/spikyRows
	ch.Reach *= 1 - 1.0/spatialMemory

	if math.Abs(innovation) > strayDeviations*m.Innovation && r.views[c].Peak > strayDeviations && ch.Settling == 0 {
		ch.Strays = min(ch.Strays+1, impulseRows+1)
	} else {
		ch.Strays = 0
	}
	if ch.Settling > 0 {
		ch.Settling--
	}
	if ch.Settling < settlingRows-2*impulseRows {
		ch.Jumps = 0
	}
	if !m.isolated() && m.seasoned() && ch.judged() {
		r.watchRoughness(c, swing, residual, innovation, s)
	}
}

// judged reports whether anything but a gap can be damage.
func (ch *channel) judged() bool { return !math.IsInf(ch.Threshold, 1) }

// advance moves a channel on by one row.
func (ch *channel) advance(swing, residual float64) {
	ch.Level += levelRate * swing
	push(ch.Swings[:], swing)
	push(ch.Residuals[:], residual)
}

func (r *Repairer) write(c int, sample float32, mark Mark, score float64) {
	r.out[c], r.marks[c], r.channels[c].Written = sample, mark, sample
	if r.scores != nil {
		r.scores[c] = narrow(score)
	}
}

// lostTaps returns those of a channel's taps whose channels are bad in this row.
func (r *Repairer) lostTaps(m *model) (lost tapSet) {
	for k, t := range m.taps() {
		if r.views[t.Channel].bad {
			lost |= 1 << k
		}
	}
	return lost
}

// Isolated returns the channels that have no useful neighbour at present.
func (r *Repairer) Isolated() (isolated []int) {
	for c := range r.channels {
		if r.channels[c].Model.isolated() {

			isolated = append(isolated, c)
		}
	}
	return isolated
}
