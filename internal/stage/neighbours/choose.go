package neighbours

import "slices"

const (
	// A choice is among maxCandidates taps: the alikeChannels most alike, and the recent past of the witnesses.
	alikeChannels = 2 * maxTaps
	maxCandidates = alikeChannels + alikeWitnesses*maxLag
	// choiceRows is the most rows on which candidates are compared.
	choiceRows = windowRows / 2
	// rowsPerTap is the fewest good rows for each weight, below which a regression mostly fits chance.
	rowsPerTap = 16
	// reviewRows is seldom enough that choosing takes a twentieth of the time.
	reviewRows = 4 * windowRows
)

// review lets the channels that are due choose their neighbours from the window, and then looks for faulty ones.
func (s *Stage) review() {
	s.choose()
	if s.findFaulty() {
		s.choose()
	}
	for c := range s.width {
		s.adoptOrder(c, &s.workers[0])
		s.channels[c].member = s.isMember(c)
	}
}

func (s *Stage) choose() {
	s.usable = s.usable[:0]
	due := false
	for c := range s.width {
		if s.isUsable(c) {
			s.usable = append(s.usable, int32(c))
		}
		s.channels[c].due = s.isDue(c)
		due = due || s.channels[c].due
	}
	if due {
		s.each(lessonStripe, (*Stage).takeSigns)
		s.each(lessonStripe, (*Stage).chooseIfDue)
	}
}

// isUsable reports whether a channel may be chosen as a neighbour.
func (s *Stage) isUsable(c int) bool {
	if c < 0 || c >= s.width {
		return false
	}
	ch := &s.channels[c]
	return !ch.Passed && !ch.Bad && !ch.failed && !ch.faulty && ch.high > ch.low
}

// isDue reports whether a channel should look for neighbours now. One whose model is not useful does so every reviewRows.
// Those reviews are spread over the channels, so that no one row waits for them all.
func (s *Stage) isDue(c int) bool {
	ch := &s.channels[c]
	isTurn := (s.row+int64(c)*lessonRows)%reviewRows == 0
	return !ch.Passed && !ch.failed && (s.mustChoose(ch) || isTurn && !ch.model.useful(&ch.model.whole))
}

// mustChoose reports whether a neighbour has failed, or there are clearly more rows to choose from than there were.
func (s *Stage) mustChoose(ch *channel) bool {
	m := &ch.model
	if m.basis == fromOrder {
		return !ch.faulty
	}
	gone := func(t tap) bool { return !s.isUsable(int(t.channel)) }
	return clearly*m.chosenFrom < float64(s.window.rows()) || slices.ContainsFunc(m.taps(), gone)
}

// chooseIfDue gives a channel a new model from the window, if it must have one or the new one is clearly better.
// The last quarter of the good rows has no part in the choice, and so shows what the model is worth.
func (s *Stage) chooseIfDue(c int, w *scratch) {
	ch, m := &s.channels[c], &w.trial
	if !ch.due {
		return
	}
	good := s.history.countGood(c, s.window)
	if good < 2*rowsPerTap {
		return
	}
	test := span{s.window.to, s.window.to}
	for kept := 0; kept < good/4; {
		test.from--
		kept += s.history.countGood(c, span{test.from, test.from + 1})
	}
	training := span{s.window.from, test.from}

	*m = model{chosenFrom: float64(good)}
	if ch.faulty {
		m.basis = fromChanges
	}
	s.chooseTaps(c, m, training, w)
	for _, rows := range [...]span{training, test} {
		if good := s.read(c, m, rows, w); good > 0 {
			m.learn(rows.rows(), good, w)
		}
	}
	// The old model rests on more rows. A new one must miss half as much, or a little less where that is nearly all.
	if old := &ch.model; !s.mustChoose(ch) && old.related() && m.missed > old.missed*(1+old.missed)/2 {
		return
	}
	ch.model, ch.scales, ch.stale = *m, scales{}, true
	s.read(c, m, s.window, w)
	ch.measure(&ch.model, s.window.rows(), w)
}

// chooseTaps gives a model its witnesses and its taps.
func (s *Stage) chooseTaps(c int, m *model, rows span, w *scratch) {
	var alikeRoom [alikeChannels]likeness
	var candidateRoom [maxCandidates]tap
	candidates := candidateRoom[:0]
	for _, j := range s.mostAlike(c, alikeRoom[:0]) {
		candidates = append(candidates, tap{channel: j.channel})
	}
	if m.basis == fromChanges {
		// A faulty channel's noise would select by chance.
		m.tapCount = copy(m.tapRoom[:], candidates)
		return
	}
	for _, alike := range candidates[:min(len(candidates), alikeWitnesses)] {
		m.addWitness(alike.channel)
		for lag := range int32(maxLag) {
			candidates = append(candidates, tap{alike.channel, lag + 1})
		}
	}
	for _, j := range [...]int{c - 1, c + 1} {
		if s.isUsable(j) {
			m.addWitness(int32(j))
		}
	}
	s.selectTaps(c, m, candidates, rows, w)
}

// selectTaps is forward selection: each tap is the candidate that explains most of what the earlier ones leave.
func (s *Stage) selectTaps(c int, m *model, candidates []tap, rows span, w *scratch) {
	n := min(rows.rows(), choiceRows)
	rows.from = rows.to - int64(n)
	s.readColumn(w.columns[0][:n], tap{channel: int32(c)}, rows, m.basis)
	w.skip(w.columns[0][:n])
	w.blank(w.columns[0][:])
	for k, t := range candidates {
		column := w.columns[k+1][:n]
		s.readColumn(column, t, rows, m.basis)
		w.blank(column)
		if missing(dot(column, column)) {
			zeroMissing(column)
		}
	}
	f := &w.selection
	f.start(w.columns[:len(candidates)+1], n)
	for best := f.best(); best >= 0 && m.tapCount < min(maxTaps, int(m.chosenFrom)/rowsPerTap); best = f.best() {
		f.eliminate(best, m.tapCount)
		m.tapRoom[m.tapCount] = candidates[best]
		m.tapCount++
	}
}

func zeroMissing(column []float32) {
	for i, v := range column {
		if missing(v) {
			column[i] = 0
		}
	}
}
