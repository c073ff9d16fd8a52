// Package hum removes mains hum and its harmonics from each channel of a stream, with no reference.
//
// Each channel has an oscillator, whose phase is φ, and a complex amplitude Aₖ for each harmonic k below half the
// sample rate, and for the few beyond it that fold to a frequency of their own. Live, the output is the input x less
// the hum, as predicted from earlier frames:
//
//	out = x − Σ Re(Aₖ exp(ikφ))
//
// A stretch in which x stands still has no hum, and comes out as it went in. Live or offline, the output ends in
// cancel's bound, since a hum may stop or turn over just when it has been learned.
//
// # Measuring
//
// A frame is N rows: three cycles of the mains, or more at a low sample rate. Let d be the output after a
// high-pass filter that skips impulses, Gₖ that filter's response at harmonic k, and n the samples that the frame
// has. At the frame's end each amplitude is measured, with a weight w:
//
//	zₖ = Aₖ + 2/(n Gₖ) Σ d exp(−ikφ)
//	w  = min(usual noise / this frame's noise, 2) n/N
//
// A frame's noise is the power of d less that of the harmonics in it. So the hum is learned in the signal's quiet
// stretches, and a QRS complex leaves no ringing.
//
// # Tracking
//
// No one bandwidth suits both steady and wandering hum. Each harmonic therefore has six Kalman filters, its trackers,
// for a level a and a slope b. In units of a usual frame's noise, and for a bandwidth B in radians a frame:
//
//	z  = a + noise of variance 1/w
//	a′ = a + b
//	b′ = b + noise of variance B⁴
//
// A seventh candidate says that there is no hum: a = 0. Each candidate has a probability P, and is judged on z before
// it learns from it. Its miss is m = w |z − a|², for the worse of two forecasts: the latest, and one that is about
// 15 cycles old. Hum that wanders can be foretold that far, and a tone beside the line cannot, so none is followed.
// With the least miss m₀ and the usual miss r:
//
//	P′ ∝ P max((4r + m₀)/(4r + m), 1/2)⁵
//	Aₖ = Σ P a
//
// Each P then gains 10⁻⁹, so that hum may start, stop or change. A miss of over 16r is a jump, after which each tracker learns its
// level anew. A harmonic that is all but surely absent is not subtracted, and is tracked in only one frame of four. Lastly the oscillator's frequency moves by a share
// of the rate at which the amplitudes turn, Im(b/a)/k, averaged over the harmonics by how well each is known.
//
// # Offline
//
// The measurements z are then a slow complex signal, which is known on both sides of each row. A first pass takes its
// spectrum, and finds the bins about the line that stand above the floor beside it. Later passes fit those bins to z, with the
// weights w, so as to lower each to the floor. The fit has no phase lag, and changes no frequency over 3% of the mains
// from a line. Rows wait about ten seconds for it, which bounds the memory.
//
// Frames are counted in a channel's own rows, so results do not depend on block sizes or on other channels.
package hum
