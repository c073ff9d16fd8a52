package trigger

// A counter adds 1 on each row, until it wraps around or a packet is lost. Any other step fills
// a leaky bucket, which overflows if they come more often than every 8 rows.
const skipGain, skipCapacity = 7, 8 * 7

// Counter follows one channel for as long as it could count rows or packets. Its zero value has seen no sample.
type Counter struct {
	last     float32
	started  bool
	skipping int32 // the bucket
}

// Accepts takes the next sample, and reports whether a counter could have given it. A missing one tells nothing.
func (c *Counter) Accepts(v float32) bool {
	if v-v != 0 {
		return true
	}
	if v < 0 || !isCode(v) {
		return false
	}
	c.skipping = fill(c.skipping, c.started && v != c.last+1, skipGain)
	c.last, c.started = v, true
	return c.skipping <= skipCapacity
}
