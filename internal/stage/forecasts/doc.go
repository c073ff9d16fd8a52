// Package forecasts is the stage that forecasts each channel past its last sample.
//
// A step only keeps the channel's last rows, its history. So it costs next to nothing, and a bank need not be told that
// a forecast will be wanted, or how long. A forecast then takes these steps:
//
//	series.go, jumps.go       find the seasons, take out steps, and make spikes and outages gaps
//	trials.go                 choose earlier origins, from which to forecast as far as is wanted now
//	filters.go, replay.go     run robust filters on differences, and a twin of the channel's own, on the backend
//	smoothers.go, fits.go     run exponential smoothers
//	bound.go, mix.go          bound every candidate, and weigh it by the errors of its trials
//	band.go                   size the band from the errors of that mix
//
// A candidate knows only the rows before an origin when it forecasts from there, but for its units and the mean shape of
// its season.
package forecasts
