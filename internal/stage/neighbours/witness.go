package neighbours

import "github.com/rffbank/rffbank/internal/engine/scalar"

// jury is the fewest witnesses among which one may be wrong. With fewer, a real source may well reach only one channel.
const jury = 3

// ranks keeps the two greatest of the witnesses' levels.
type ranks struct {
	first, second float64
	count         int
}

func (r *ranks) add(level float64) {
	r.first, r.second = scalar.Greater(level, r.first), scalar.Greater(scalar.Lesser(level, r.first), r.second)
	r.count++
}

// shared is the second greatest level, since any one witness may be damaged too.
// Among too few for a jury it is the greatest.
func (r *ranks) shared() float64 {
	if r.count < jury {
		return r.first
	}
	return r.second
}

// arrayLevel is the present power of a channel's witnesses, over their usual one, and at least 1.
type arrayLevel struct {
	// shared counts their samples as they came, even where they were taken for noise. So a verdict on one channel cannot make
	// the next look lonely, and run along the array with a real wave.
	shared float64
	// loudest is that of the loudest good one.
	loudest float64
}

var usualLevel = arrayLevel{1, 1}

// levelAround returns the array's level at a channel, lately or in the rows in sight.
func (s *Stage) levelAround(ch *channel, aspect int) arrayLevel {
	var levels ranks
	loudest := 1.0
	for _, j := range ch.model.witnesses() {
		witness := &s.channels[j]
		usual := witness.usual.own[aspect]
		if !(usual > 0) {
			continue
		}
		coming, _ := s.powerAhead(int(j), aspect)
		level := scalar.Greater(coming, scalar.Greater(witness.activity.brief[aspect], witness.activity.lasting[aspect])) / usual
		levels.add(level)
		if !witness.stretch.detected() {
			loudest = scalar.Greater(level, loudest)
		}
	}
	return arrayLevel{scalar.Greater(levels.shared(), 1), loudest}
}

// jumpAround returns the greatest change that a channel's witnesses share, from the last few rows to those in sight.
// It is over the greatest that recurs in them.
func (s *Stage) jumpAround(ch *channel) float64 {
	var levels ranks
	for _, j := range ch.model.witnesses() {
		if witness := &s.channels[j]; witness.usual.step > 0 && !witness.stretch.detected() {
			a := &witness.activity
			_, coming := s.powerAhead(int(j), fast)
			// A change in this very row is clearly less likely to be chance.
			levels.add(max(clearly*a.change*a.change, coming, a.jolt) / witness.usual.step)
		}
	}
	return levels.shared()
}

// powerAhead returns a channel's mean and greatest power in the row in hand and those in sight.
func (s *Stage) powerAhead(c, aspect int) (mean, greatest float64) {
	a, rows := &s.channels[c].activity, s.inSight()
	size := [aspects]float64{a.swing, a.change}[aspect]
	sum, greatest := size*size, size*size
	for k := 1; k <= rows; k++ {
		if size = s.ahead(c, k); aspect == fast {
			size -= s.ahead(c, k-1)
		}
		sum, greatest = sum+size*size, scalar.Greater(size*size, greatest)
	}
	return sum / float64(1+rows), greatest
}

// activity follows a channel's samples as they came. One that says nothing counts as its estimate.
type activity struct {
	// swing is the last one, change is from the one before, and earlier is the change before that.
	swing, change, earlier float64
	// jolt is the square of the greatest recent change, halved for each row since.
	jolt float64
	// brief and lasting are mean squares over briefRows and lastingRows in each aspect, up to the row before the one
	// in hand. An impulse or a pop too counts as its estimate there. counted is the last swing in them.
	brief, lasting [aspects]float64
	counted        float64
}

func (a *activity) note(swing float64) {
	a.swing, a.change, a.earlier = swing, swing-a.swing, a.change
	a.jolt = scalar.Greater(a.change*a.change, a.jolt/2)
}

func (a *activity) count(swing float64) {
	a.addPower(slow, swing*swing)
	a.addPower(fast, (swing-a.counted)*(swing-a.counted))
	a.counted = swing
}

func (a *activity) addPower(aspect int, power float64) {
	a.brief[aspect] += (power - a.brief[aspect]) * (1.0 / briefRows)
	a.lasting[aspect] += (power - a.lasting[aspect]) * (1.0 / lastingRows)
}
