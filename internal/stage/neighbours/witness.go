package neighbours

// jury is the fewest witnesses among which one may be wrong. With fewer, a real source may well reach only one channel.
const jury = 3

// ranks keeps the two greatest of the witnesses' levels.
type ranks struct {
	first, second float64
	count         int
}

func (r *ranks) add(level float64) {
	r.first, r.second = greater(level, r.first), greater(lesser(level, r.first), r.second)
	r.count++
}

// shared is the second greatest level, since any one witness may be damaged too. Among fewer than three it is the greatest.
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

// levelAround returns the array's level at a channel. If foreseen, it takes in the rows in sight.
func (s *Stage) levelAround(ch *channel, aspect int, foreseen bool) arrayLevel {
	var levels ranks
	loudest := 1.0
	for _, j := range ch.model.witnesses.channels() {
		witness := &s.channels[j]
		power := greater(witness.activity.brief[aspect], witness.activity.lasting[aspect])
		if foreseen {
			power = greater(s.powerAhead(int(j)), power)
		}
		if usual := witness.usual.own[aspect]; usual > 0 {
			levels.add(power / usual)
			if !witness.stretch.judged() {
				loudest = greater(power/usual, loudest)
			}
		}
	}
	return arrayLevel{greater(levels.shared(), 1), loudest}
}

// quietAround returns how far below its usual level the array is at a channel's witnesses, and at most 1.
func (s *Stage) quietAround(ch *channel) float64 {
	var quiet ranks
	for _, j := range ch.model.witnesses.channels() {
		witness := &s.channels[j]
		quiet.add(witness.usual.own[fast] / witness.activity.brief[fast])
	}
	return 1 / greater(quiet.shared(), 1)
}

// jumpAround returns the greatest change that a channel's witnesses share, from now until the last row in sight.
// It is over their usual change. One that is clearly beyond any that recurs counts for far more, as a new source does.
func (s *Stage) jumpAround(ch *channel) float64 {
	var peaks, novelty ranks
	for _, j := range ch.model.witnesses.channels() {
		witness := &s.channels[j]
		if witness.stretch.judged() || !(witness.usual.own[fast] > 0) {
			continue
		}
		// A change in the last few rows is in the mean over briefRows.
		peak := greater(witness.activity.change*witness.activity.change, briefRows*witness.activity.brief[fast]/2)
		for k := range hindsightRows {
			change := s.ahead(int(j), k+1) - s.ahead(int(j), k)
			peak = greater(change*change, peak)
		}
		peaks.add(peak / witness.usual.own[fast])
		// A change in this very row is less likely to be chance.
		novelty.add(greater(clearly*witness.activity.change*witness.activity.change, peak) / max(witness.usual.step, witness.usual.own[slow]))
	}
	if novelty.shared() > clearly {
		return clearly * clearly * peaks.shared()
	}
	return peaks.shared()
}

// activity follows a channel's samples as they came. One that says nothing counts as its estimate.
type activity struct {
	// swing is the last one, change is from the one before, and earlier is the change before that.
	swing, change, earlier float64
	// brief and lasting are mean squares over briefRows and lastingRows in each aspect, up to the row before the one
	// in hand. A pop too counts as its estimate there. counted is the last swing in them.
	brief, lasting [aspects]float64
	counted        float64
}

func (a *activity) note(swing float64) { a.swing, a.change, a.earlier = swing, swing-a.swing, a.change }

func (a *activity) count(swing float64) {
	a.addPower(slow, swing*swing)
	a.addPower(fast, (swing-a.counted)*(swing-a.counted))
	a.counted = swing
}

func (a *activity) addPower(aspect int, power float64) {
	a.brief[aspect] += (power - a.brief[aspect]) * (1.0 / briefRows)
	a.lasting[aspect] += (power - a.lasting[aspect]) * (1.0 / lastingRows)
}

// lesser and greater are min and max without the care for NaN that makes those slow. They return b if a is NaN.
func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}
