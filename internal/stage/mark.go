package stage

// Mark says what was wrong with a sample. It is a kind of damage, plus Unrepaired if nothing could replace the sample.
type Mark uint8

// The kinds of damage.
const (
	Good    Mark = iota
	Gap          // missing
	Impulse      // up to three samples far from their estimates
	Pop          // a jump that the neighbours do not share, until the channel is back
	Noise        // far from what the neighbours explain, for long: motion, hiss or hum
	Flat         // standing still while the neighbours say that it should move
	Clipped      // standing still at the end of its range
	Passed       // not judged, because its channel passes through
)

// Unrepaired is added to a kind.
const Unrepaired Mark = 0x80

// Kind returns the mark without Unrepaired.
func (m Mark) Kind() Mark { return m &^ Unrepaired }

// Repaired reports whether a damaged sample was replaced by an estimate.
func (m Mark) Repaired() bool { return m != Good && m != Passed && m&Unrepaired == 0 }

// String names the kind.
func (m Mark) String() string {
	names := [...]string{"good", "gap", "impulse", "pop", "noise", "flat", "clipped", "passed"}
	if int(m.Kind()) >= len(names) {
		return "unknown"
	}
	return names[m.Kind()]
}
