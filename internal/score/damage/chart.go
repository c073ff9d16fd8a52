package damage

import (
	"slices"

	"github.com/rffbank/rffbank/internal/stage"
)

// The map has at most so many lanes of channels, and columns of time.
const (
	maxLanes   = 256
	maxColumns = 512
)

// chart is a grid of marks. Where several fall in a cell it keeps the greatest, so unrepaired damage always shows.
// A nil chart keeps nothing.
type chart struct {
	lanes           [][maxColumns]stage.Mark
	channelsPerLane int
	rowsPerColumn   int64
}

func newChart(channels int) *chart {
	perLane := (channels + maxLanes - 1) / maxLanes
	return &chart{lanes: make([][maxColumns]stage.Mark, (channels+perLane-1)/perLane), channelsPerLane: perLane, rowsPerColumn: 1}
}

func (c *chart) add(s Stretch) {
	if c == nil {
		return
	}
	for s.Row+s.Rows > maxColumns*c.rowsPerColumn {
		c.halve()
	}
	lane := &c.lanes[s.Channel/c.channelsPerLane]
	for column := s.Row / c.rowsPerColumn; column*c.rowsPerColumn < s.Row+s.Rows; column++ {
		lane[column] = max(lane[column], s.Mark)
	}
}

// halve merges the columns in pairs.
func (c *chart) halve() {
	for k := range c.lanes {
		lane := &c.lanes[k]
		for column := range maxColumns / 2 {
			lane[column] = slices.Max(lane[2*column:][:2])
		}
		clear(lane[maxColumns/2:])
	}
	c.rowsPerColumn *= 2
}

// Patch is a rectangle of the map: so many channels and rows, from the first of each.
type Patch struct {
	Channel  int    `json:"channel"`
	Channels int    `json:"channels"`
	Row      int64  `json:"row"`
	Rows     int64  `json:"rows"`
	Kind     string `json:"kind"`
	Repaired bool   `json:"repaired"`
}

// Map returns where the damage lies, in a log that is illustrated and closed.
func (l *Log) Map() []Patch {
	c, patches := l.chart, []Patch{}
	for l.rows > maxColumns*c.rowsPerColumn {
		c.halve()
	}
	for k := range c.lanes {
		first, previous := k*c.channelsPerLane, stage.Good
		for column, mark := range c.lanes[k] {
			row := int64(column) * c.rowsPerColumn
			if mark != stage.Good && mark != previous {
				channels := min(c.channelsPerLane, len(l.channels)-first)
				patches = append(patches, Patch{Channel: first, Channels: channels, Row: row, Kind: mark.String(), Repaired: mark.Repaired()})
			}
			if mark != stage.Good {
				patches[len(patches)-1].Rows += min(c.rowsPerColumn, l.rows-row)
			}
			previous = mark
		}
	}
	return patches
}
