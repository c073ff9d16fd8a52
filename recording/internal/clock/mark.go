package clock

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
)

// mark is the stored form of a line. Checkpoints hold it, so its fields and their order must stay.
type mark struct {
	Kind, Reading uint8
	Months, Day   int32
	Epoch, Step   float64
	First, Last   [2]float64
	FirstOffset   int32
	LastOffset    int32
	Since         int64
	Days          uint32
	Opening
}

// Mark returns what a later run needs of the line, or "" if it could place no row by it.
func (l *Line) Mark() string {
	if !l.Even || l.Last.isNone() {
		return ""
	}
	stored, _ := binary.Append(nil, binary.LittleEndian, mark{ // It has a fixed size.
		Kind: uint8(l.Kind), Reading: uint8(l.Reading), Months: int32(l.Months), Day: int32(l.Day),
		Epoch: l.Epoch, Step: l.Step, First: l.First.Readings, Last: l.Last.Readings,
		FirstOffset: l.First.Offset, LastOffset: l.Last.Offset, Since: l.Since, Days: l.Days, Opening: l.Opening,
	})
	return base64.StdEncoding.EncodeToString(stored)
}

// FromMark undoes Mark. It returns nil for no mark.
func FromMark(text string) (*Line, error) {
	if text == "" {
		return nil, nil //nolint:nilnil // A first run has no line before it.
	}
	var m mark
	stored, _ := base64.StdEncoding.DecodeString(text) // What is cut short fails below.
	_, err := binary.Decode(stored, binary.LittleEndian, &m)
	const everyDay, mostSince = 1<<7 - 1, 1 << 60
	opens := m.Closed < everyDay && m.Opens >= 0 && m.Opens <= m.Night && m.Night < day
	if err != nil || !(m.Step > 0) || math.IsInf(m.Step, 0) || !opens || m.Days >= 1<<31 || m.Day < firstWorkingDay || max(m.Since, -m.Since) > mostSince {
		return nil, errors.New("the last time in the checkpoint is damaged")
	}
	kind := Kind(m.Kind)
	return &Line{
		Grid: Grid{
			Kind: kind, Reading: Reading(m.Reading), Epoch: m.Epoch, Step: m.Step, Even: true,
			Months: int(m.Months), Day: int(m.Day), Days: m.Days, Opening: m.Opening,
		},
		First: Time{m.First, kind, m.FirstOffset}, Last: Time{m.Last, kind, m.LastOffset}, Since: m.Since,
	}, nil
}
