package hum

// bandwidths are those of the trackers, in radians a frame. A frame is about 60 ms.
var bandwidths = [...]float64{0.004, 0.025, 0.07, 0.16, 0.36, 0.9}

const (
	trackers          = len(bandwidths)
	switchProbability = 1e-9  // that another candidate becomes the right one, in each frame
	absentProbability = 0.999 // of no hum, above which none is subtracted
	jumpMisses        = 16    // times the usual miss, beyond which the hum has jumped
	unknownLevel      = 1e3   // the variance of a level of which nothing is known
)

// A line is a complex amplitude at the middle of a frame, and its change over one frame.
type line struct{ level, slope complex128 }

// A tracker is a Kalman filter for a line whose slope takes a random walk.
type tracker struct {
	line
	// Forecasts of the line from earlier frames. The tracker is judged on the older, which the newer then replaces.
	older, newer line
	// The covariance of the line, in units of a usual frame's noise.
	levelVariance, covariance, slopeVariance float64
	probability                              float64 // that it is the right candidate
}

// A harmonic is one multiple of the mains frequency.
type harmonic struct {
	// What changes or is read at each sample.
	phasor, turn     complex128 // exp(ikφ), and its factor from one sample to the next
	amplitude, slope complex128 // what is subtracted, and its change from one sample to the next
	sum              complex128 // Σ d exp(−ikφ) over the frame

	trackers      [trackers]tracker
	silence       float64 // the probability of no hum
	noise         float64 // the variance of a usual frame's measurement
	frames        int     // how many frames that has seen, up to noiseMemory
	forecastAge   int     // frames since the trackers renewed their forecasts
	estimate      line    // the candidates' mean, weighted by their probabilities
	slopeVariance float64 // the same mean of the trackers'
	// watched has it measured in every frame, even if it is absent.
	watched bool
}

func newHarmonic() harmonic {
	h := harmonic{silence: 1, slopeVariance: 1}
	for j := range h.trackers {
		h.trackers[j] = tracker{levelVariance: unknownLevel, slopeVariance: bandwidths[j] * bandwidths[j], probability: 0.003}
	}
	return h
}

func (h *harmonic) isAbsent() bool { return h.silence > absentProbability && h.frames == noiseMemory }

// wake keeps the harmonic from being absent for a while.
func (h *harmonic) wake() { h.frames = min(h.frames, noiseMemory/2) }

// update judges the candidates on a frame's measurement z, and then lets them learn from it.
func (h *harmonic) update(z complex128, weight float64) {
	var misses [trackers]float64
	silent := weight * power(z)
	least := silent
	for j := range h.trackers {
		misses[j] = weight * max(power(z-h.trackers[j].level), power(z-h.trackers[j].older.level))
		least = min(least, misses[j])
	}
	h.frames = min(h.frames+1, noiseMemory)
	mixed := weight * power(z-h.estimate.level)
	if h.frames <= 3 || h.noise == 0 {
		h.noise = least
	}
	// Noise that has fallen far must not hide which candidate is right.
	h.noise = min(h.noise, 1000*least)
	if h.noise > 0 {
		h.judge(&misses, silent, least)
	}
	jumped := h.hasJumped(mixed, weight)
	for j := range h.trackers {
		t := &h.trackers[j]
		if jumped {
			// The level is learned anew, at every bandwidth. After the clearest jump, one frame says nearly all of it.
			const mostVariance = 100
			t.levelVariance = max(t.levelVariance, min(mixed/(jumpMisses*h.noise*weight+leastEnergy), mostVariance))
		}
		t.learn(z, weight)
	}
	if jumped {
		h.restartForecasts()
	}
	h.noise += (min(mixed, 6*h.noise) - h.noise) / float64(h.frames)
}

// hasJumped reports whether a frame's miss shows that a hum has stopped or changed its phase, as where trials were spliced.
// That moves it by at most twice its size. A greater miss is the signal's own.
func (h *harmonic) hasJumped(miss, weight float64) bool {
	const mostMove = 2.125
	return h.silence < 0.5 && miss > jumpMisses*h.noise && miss < mostMove*mostMove*weight*power(h.estimate.level)
}

// judge updates each candidate's probability by Bayes' rule. The likelihood is Student's, and one frame
// moves the odds by 32 at most. So hum must last several frames to be believed, which a vowel seldom does.
func (h *harmonic) judge(misses *[trackers]float64, silent, least float64) {
	floor := 4 * h.noise
	likelihood := func(miss float64) float64 {
		ratio := max((floor+least)/(floor+miss), 0.5)
		square := ratio * ratio
		return square * square * ratio
	}
	h.silence *= likelihood(silent)
	total := h.silence
	leader := 0
	for j := range h.trackers {
		t := &h.trackers[j]
		t.probability *= likelihood(misses[j])
		total += t.probability
		if t.probability > h.trackers[leader].probability {
			leader = j
		}
	}
	normaliser := 1 / total
	h.silence = h.silence*normaliser + switchProbability
	for j := range h.trackers {
		h.trackers[j].probability *= normaliser
	}
	// A slow tracker that has lost the hum would take minutes to find it, so it starts again from the leader.
	for j := range leader {
		if t := &h.trackers[j]; t.probability < switchProbability/2 {
			*t = h.trackers[leader]
			t.probability = 0
		}
	}
	for j := range h.trackers {
		h.trackers[j].probability += switchProbability
	}
}

func (t *tracker) learn(z complex128, weight float64) {
	precision := weight / (1 + weight*t.levelVariance) // of the innovation
	levelGain := t.levelVariance * precision
	slopeGain := t.covariance * precision
	innovation := z - t.level
	t.level += scaled(innovation, levelGain)
	t.slope += scaled(innovation, slopeGain)
	t.slopeVariance -= slopeGain * t.covariance
	t.covariance -= levelGain * t.covariance
	t.levelVariance -= levelGain * t.levelVariance
}

// coast stands in for update when a frame says nothing. A fast tracker's slope is too noisy to extend, so all
// carry on from the estimate.
func (h *harmonic) coast() {
	if h.silence < 0.5 {
		for j := range h.trackers {
			h.trackers[j].line = h.estimate
		}
		h.restartForecasts()
	}
}

// restartForecasts makes each tracker's forecasts its line as it is now.
func (h *harmonic) restartForecasts() {
	for j := range h.trackers {
		t := &h.trackers[j]
		t.older, t.newer = t.line, t.line
	}
}

// advance moves the trackers to the next frame, renews their forecasts once in so many, and mixes the candidates.
func (h *harmonic) advance(forecastFrames int) {
	if h.forecastAge++; h.forecastAge == forecastFrames || h.frames <= forecastFrames {
		h.forecastAge = 0
	}
	var sum line
	total, variance := 0.0, 0.0
	for j := range h.trackers {
		t := &h.trackers[j]
		if h.forecastAge == 0 {
			t.older, t.newer = t.newer, t.line
		}
		t.advance(bandwidths[j])
		total += t.probability
		sum.level += scaled(t.level, t.probability)
		sum.slope += scaled(t.slope, t.probability)
		variance += t.probability * t.slopeVariance
	}
	share := 1 / (total + h.silence)
	h.estimate = line{scaled(sum.level, share), scaled(sum.slope, share)}
	h.slopeVariance = (variance + h.silence) * share
}

func (t *tracker) advance(bandwidth float64) {
	t.older.level += t.older.slope
	t.newer.level += t.newer.slope
	// In a long gap the line is soon unknown. To extend it further would only make a burst when the gap ends.
	if t.levelVariance >= unknownLevel {
		t.slope = 0
		return
	}
	square := bandwidth * bandwidth
	t.level += t.slope
	t.levelVariance += 2*t.covariance + t.slopeVariance
	t.covariance += t.slopeVariance
	t.slopeVariance += square * square
}

// retune keeps the hum's frequency as it was, when the oscillator's rises by this many radians a frame.
func (h *harmonic) retune(turn float64) {
	for j := range h.trackers {
		t := &h.trackers[j]
		t.retune(turn)
		t.older.retune(turn)
		t.newer.retune(turn)
	}
	h.estimate.retune(turn)
}

func (l *line) retune(turn float64) { l.slope -= complex(-imag(l.level)*turn, real(l.level)*turn) }
