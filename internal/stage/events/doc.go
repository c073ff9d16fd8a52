// Package events removes the leak of a reference's events, such as blinks, where the reference also overhears the wanted signal.
//
// An eye channel hears the brain as well as the eye. So a target has one relation to it in the blinks, which is the leak,
// and another between them, which is the wanted signal. A filter that serves both removes brain and spoils the blinks.
//
// # Events
//
// A row's size z is the largest deviation of any reference from its level, in units of its spread. An event lasts from
// when z passes 4 until it is ordinary again. The gate g is 1 within an event, and fades to 0 at its edges.
//
// # Sources
//
// The sensors are the references, or for an array all channels. Their deviations x have the second moments E in the
// events and B between them. A source is a mixture s = vᵀx that is far stronger in the events:
//
//	E v = λ B v,  vᵀB v = 1,  λ > 3
//
// Let a target d have the mean product e with s in the events, and b between them. Its slopes on s are e/λ and b.
// What the events add is the leak, so its estimate is
//
//	leak = g Σ s (e − b)/λ
//
// # Choosing
//
// The stage follows the filters, and replaces a target's output with d − leak where its two relations disagree.
// They do if the slopes are opposed, or one is far the smaller. They also do if the references explain more of the target's
// steps from row to row than the slopes allow. But a path that is late, nonlinear or changing gives two relations too.
// The filters then do better in the events than regression can, and their output stays. An array has no filters, and no choice.
//
// The work on the references is cheap, so each thread does it for its own targets.
//
// Once a target's output has been replaced, all that follows ends in cancel's bound.
package events
