package backend

// Mode says how much of a filter's state a block moves.
type Mode uint8

// The modes.
const (
	// Learning moves all of it.
	Learning Mode = iota
	// Frozen leaves the model as it is. Delay lines and their repair go on.
	Frozen
	// Ahead moves none of it, unless Block.FreeRun is set. The targets in Block.In are ignored: each filter takes its
	// own predictions for them, and Out gets those whatever Shape.Finish says. Such a block has no Changes.
	Ahead
)

// Finish says what a filter writes to Block.Out.
type Finish uint8

// The finishes. A prediction is made before its row's target is seen.
const (
	Prediction Finish = iota // the prediction
	Repaired                 // the target as it came, or the prediction in place of an impulse or a gap
	Residual                 // the target less the prediction, or NaN at a gap
	Explained                // the prediction less the centre, or less what it is at Centring.Rest; only for taps on inputs
)

// ChangeKind says how much a filter forgets at a Change.
type ChangeKind uint8

// The kinds of change.
const (
	// Rescale converts the source's delay line, and keeps the model. That of a centred filter is converted too.
	Rescale ChangeKind = iota
	// Relearn converts the delay line, and clears the model.
	Relearn
	// Restart empties the delay line, and clears the model. A Restart of every source makes a new filter.
	Restart
)
