package array

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/memory"
	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/recording/internal/clock"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/roles"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// A frame is an array with an index, or with columns that may be times or name series. It is read as the table whose
// columns are the levels of its index and then its own, so package roles decides what each is for.
type frame struct {
	arrays  *memory.Arrays
	columns []column
	levels  int
	top     *roles.Table
	roles   roles.Roles
}

// openFrame makes a frame of an array's source.
func openFrame(s *format.Source, arrays *memory.Arrays, options format.Options) (err error) {
	f := &frame{arrays: arrays}
	if err := f.findColumns(s.Stored); err != nil {
		return err
	}
	f.spellTop()
	if !arrays.Input.IsTable {
		options.Table.Series = "none"
	}
	if f.roles, err = f.top.Assign(options); err != nil {
		return err
	}
	// A channel keeps its column's position and whole name, where a table would count only its values.
	channels := s.Info.Channels
	f.top.Describe(s, f.roles, int64(arrays.Input.Rows))
	s.Unnamed = s.Unnamed || arrays.Input.Names == nil && f.roles.Series == nil
	if len(f.roles.Time) > 0 {
		s.Zone = f.columns[f.roles.ClockColumns()[0]].zone
	}
	if f.roles.Series != nil {
		return f.openLong(s)
	}
	for i := range channels {
		channels[i].Text = channels[i].Text || slices.Contains(f.roles.Time, f.levels+i)
		channels[i].Rate = cmp.Or(channels[i].Rate, s.Info.Rate)
	}
	format.SetChannels(&s.Info, channels)
	s.Decoder = wideDecoder{s.Decoder, f}
	if !arrays.Input.SpellsTimes {
		f.tellTimes(s)
	}
	return nil
}

func (f *frame) findColumns(stored sample.Type) error {
	in := &f.arrays.Input
	var own []column
	for i := 0; in.IsTable && i < in.Columns; i++ {
		own = append(own, columnOfSamples(in, stored, i))
	}
	for _, key := range in.Keys {
		c, err := columnOfKey(key, f.arrays.Lent[key.Path], in.Rows)
		switch {
		case err != nil:
			return err
		case key.Column == nil:
			c.name = key.Name
			f.columns = append(f.columns, c)
		case *key.Column < 0 || *key.Column >= len(own):
			return fmt.Errorf("its key %q is for column %d, and it is a table of %d", key.Name, *key.Column, len(own))
		default:
			own[*key.Column] = c
		}
	}
	for i := range own {
		if own[i].name = format.DefaultName(i); in.Names != nil {
			own[i].name = in.Names[i]
		}
	}
	if !in.IsTable {
		// Every column is a channel, and one with no cells stands for them all.
		own = []column{{name: "samples", numeric: true, text: func(int) string { return "" }}}
	}
	f.levels, f.columns = len(f.columns), append(f.columns, own...)
	return nil
}

// spellTop spells the first rows as text, from which the roles are worked out as they are for any table.
func (f *frame) spellTop() {
	const mostRows, leastRows, mostCells = 500, 32, 1 << 17
	rows := min(f.arrays.Input.Rows, max(mostCells/len(f.columns), leastRows), mostRows)
	f.top = &roles.Table{Rows: make([][]string, rows), Levels: f.levels}
	for _, c := range f.columns {
		f.top.Names, f.top.Units, f.top.Numeric = append(f.top.Names, c.name), append(f.top.Units, c.unit), append(f.top.Numeric, c.numeric)
		for row := range rows {
			f.top.Rows[row] = append(f.top.Rows[row], c.text(row))
		}
	}
	if strings.Join(f.top.Units, "") == "" {
		f.top.Units = nil
	}
}

// tellTimes has a wide frame give its times as numbers. Its blocks then have no text for them.
func (f *frame) tellTimes(s *format.Source) {
	s.TimeWidth = 0
	if f.roles.Clock == nil {
		return
	}
	columns, cells := pick.At(f.columns, f.roles.ClockColumns()), make([]string, len(f.roles.Clock))
	s.TimeAt = func(row int64) clock.Time {
		t := clock.None
		f.use(func() {
			if len(columns) == 1 {
				t = columns[0].time(int(row))
				return
			}
			for i, c := range columns {
				cells[i] = c.text(int(row))
			}
			t, _ = clock.Parse(clock.Join(cells, pick.All(len(cells))))
		})
		return t
	}
}

// use touches the frame's memory for a caller that cannot fail. If the memory has been returned, the next Decode says so.
func (f *frame) use(touch func()) {
	_ = f.arrays.Use(func() error {
		touch()
		return nil
	})
}

// wideDecoder adds the text of the times to an array's rows, if the blocks have room for it.
type wideDecoder struct {
	format.Decoder
	*frame
}

func (d wideDecoder) Decode(b *format.Block, chosen *format.Selection) (int, error) {
	d.use(func() {
		for i := range b.Times {
			b.Times[i] = d.columns[d.roles.Time[i%b.TimeWidth]].text(int(b.Start) + i/b.TimeWidth)
		}
	})
	return d.Decoder.Decode(b, chosen)
}
