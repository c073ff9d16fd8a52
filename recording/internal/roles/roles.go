// Package roles works out what each column of a table is for, from its name and its first rows.
//
// A name only suggests a role. The values must bear it out, and a note states each guess.
// Where two readings fit, the error names the flag that decides.
package roles

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/pick"
	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/chlist"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// Table is the top of a table.
type Table struct {
	// Names is nil if there is no header. Units is nil if no row gives them.
	Names, Units []string
	// Rows each have a cell for every column. Their numbers have a decimal point.
	Rows [][]string
	// Numeric says, by column, whether it holds numbers.
	Numeric []bool
	// The first so many columns are the Levels of an index, and the last so many are Tags that the names of folders give.
	// Neither are samples.
	Levels, Tags int
}

// Roles says what each column is for. Columns are counted from 0.
type Roles struct {
	// Time is the columns that are carried as they are: times and counters. Clock is those of them,
	// counted within Time, that together tell the time.
	Time, Clock []int
	// Series is the columns that name a series, and nil in a wide table.
	Series []int
	Values []int
	// Remarks are a long table's other columns of words, which are left out.
	Remarks []int

	// Guessed is set if no option named the series, and Doubtful if the first rows did not bear the guess out.
	Guessed, Doubtful bool
	Notes             []string
	spelling          message.Spelling
}

// ClockColumns returns the columns that together tell the time, or else those that count the rows.
func (r *Roles) ClockColumns() []int {
	if r.Clock == nil {
		return r.Time
	}
	return pick.At(r.Time, r.Clock)
}

// carry makes some columns those of Time, and some of them the Clock.
func (r *Roles) carry(columns, clock []int) {
	r.Time, r.Clock = slices.Compact(slices.Sorted(slices.Values(columns))), nil
	for _, column := range clock {
		r.Clock = append(r.Clock, slices.Index(r.Time, column))
	}
}

func (t *Table) width() int { return len(t.Numeric) }

// Name is "" for a column that has none.
func (t *Table) Name(column int) string {
	if t.Names == nil {
		return ""
	}
	return t.Names[column]
}

// Option returns what an option would call some columns.
func (t *Table) Option(columns ...int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = cmp.Or(t.Name(column), strconv.Itoa(column))
	}
	return strings.Join(names, ",")
}

var withUnit = regexp.MustCompile(`^(.*\S) \[([^\[\]]+)\]$`)

// Channel describes a column as the channel with an index. Its unit is from a row of units or from "name [unit]".
func (t *Table) Channel(column, index int) format.Channel {
	c := format.Channel{Index: index, Name: cmp.Or(t.Name(column), format.DefaultName(index)), Length: format.Unknown}
	if parts := withUnit.FindStringSubmatch(c.Name); parts != nil {
		c.Name, c.Unit = parts[1], parts[2]
	} else if t.Units != nil && t.Units[column] != "-" {
		c.Unit = strings.Trim(t.Units[column], "[]()")
	}
	return c
}

// Describe gives a source what the roles say of it. For a wide table that includes its channels.
func (t *Table) Describe(s *format.Source, r Roles, rows int64) {
	s.Info.Notes = append(s.Info.Notes, r.Notes...)
	s.TimeWidth, s.Clock, s.Unnamed = len(r.Time), r.Clock, t.Names == nil && r.Series == nil
	for _, column := range r.Time {
		s.Info.Time = append(s.Info.Time, t.TimeHeading(column))
	}
	if r.Series != nil {
		return
	}
	channels, rate := make([]format.Channel, len(r.Values)), t.rate(r, s)
	for i, column := range r.Values {
		channels[i] = t.Channel(column, i)
		channels[i].Rate, channels[i].Length, channels[i].Text = rate, rows, t.isWords(column)
	}
	format.SetChannels(&s.Info, channels)
}

// TimeHeading names a column of times in an output. It keeps a unit that would otherwise be taken for seconds.
func (t *Table) TimeHeading(column int) string {
	if t.Names == nil {
		return "time"
	}
	_, own := nameAndUnit(t.Name(column))
	if _, unit := t.nameAndUnit(column); own == "" && secondsIn[unit] != 0 && secondsIn[unit] != 1 {
		return format.Heading(format.Channel{Name: cmp.Or(t.Name(column), "time"), Unit: unit})
	}
	return t.Name(column)
}

// find returns the columns that an option names. Its indices count every column of the table.
func (t *Table) find(field message.Field, list string) ([]int, error) {
	if list == "" || list == "none" {
		return nil, nil
	}
	all := make([]format.Channel, t.width())
	for column := range all {
		all[column] = t.Channel(column, column)
	}
	columns, err := chlist.NewFinder(all).Resolve(list)
	if err != nil {
		return nil, message.Errorf("%s: %w", field, err)
	}
	return columns, nil
}

// Assign obeys the options, and guesses the rest.
func (t *Table) Assign(options format.Options) (r Roles, err error) {
	r.spelling = options.Spelling
	if r.Series, err = t.find("series-column", options.Table.Series); err != nil {
		return r, err
	}
	if err := t.assignTime(&r, options); err != nil {
		return r, err
	}
	if options.Table.Series == "" && options.Labels == "" {
		if err := t.findSeries(&r, options.Table.Time != ""); err != nil {
			return r, err
		}
	}
	if r.Series == nil && t.Levels > 0 {
		r.carry(append(pick.All(t.Levels), r.Time...), pick.At(r.Time, r.Clock))
	}
	r.Values = pick.Others(slices.Concat(r.Time, r.Series), t.width())
	if len(r.Values) == 0 {
		return r, message.Errorf("no column is left for samples; if %s holds them, give --time-column none", phrase.Quote(t.Name(0)))
	}
	if r.Series != nil {
		if err := t.assignLong(&r, options.Table); err != nil {
			return r, err
		}
	}
	if options.Table.Time == "" && r.Time != nil {
		r.Notes = append(r.Notes, options.Spelling.Sprintf("the time is taken to be column %q; --time-column names another, or none", t.Option(r.Time...)))
	}
	if r.Guessed {
		r.Notes = append(r.Notes, options.Spelling.Sprintf("read as a long table whose series are named in %q; --series-column names others, or none", t.Option(r.Series...)))
	}
	return r, nil
}

// assignLong leaves one column each of time and value.
func (t *Table) assignLong(r *Roles, options format.TableOptions) (err error) {
	if options.Time == "" && len(r.Time) > 1 && len(r.Clock) == 1 {
		r.Time, r.Clock = []int{r.Time[r.Clock[0]]}, []int{0}
	}
	if len(r.Values) > 1 {
		r.Remarks = those(r.Values, t.isWords)
		isIndex := func(column int) bool {
			return column < t.Levels || t.Name(column) == "" && t.judge(column, true) == isCounter
		}
		r.Values = slices.DeleteFunc(r.Values, func(column int) bool { return t.isWords(column) || isIndex(column) })
	}
	if options.Value != "" {
		if r.Values, err = t.find("value-column", options.Value); err != nil {
			return err
		}
	}
	if len(r.Values) != 1 || len(r.Time) > 1 {
		return message.Errorf("%q names series, and a long table has one column each of time and value, where this has %d and %d; "+
			"choose with --time-column and --value-column, or give --series-column none", t.Option(r.Series...), len(r.Time), len(r.Values))
	}
	var remarks []string
	for _, column := range r.Remarks {
		remarks = append(remarks, t.Option(column))
	}
	r.Notes = append(r.Notes, format.LeftOut(remarks)...)
	return nil
}

// those returns the columns that pass a test, or nil.
func those(columns []int, passes func(column int) bool) (kept []int) {
	for _, column := range columns {
		if passes(column) {
			kept = append(kept, column)
		}
	}
	return kept
}

// cells returns a column's cells, without the gaps.
func (t *Table) cells(column int) []string {
	var cells []string
	for _, row := range t.Rows {
		if !cell.IsGap(row[column]) {
			cells = append(cells, row[column])
		}
	}
	return cells
}

// most reports whether over half of a column's cells pass a test.
func (t *Table) most(column int, test func(string) bool) bool {
	cells, passed := t.cells(column), 0
	for _, text := range cells {
		if test(text) {
			passed++
		}
	}
	return 2*passed > len(cells)
}

var (
	remarkName = regexp.MustCompile(`(?i)^(notes?|comments?|remarks?|annotations?|description|messages?)$`)
	// nearNumber matches a spreadsheet's error, such as #DIV/0!, and a number that has only signs around it.
	nearNumber = regexp.MustCompile(`^#[A-Z/0]+[!?]$|^\PL*\pN\PL*$|^\PL*\pN[.,．]\pN`)
)

// isWords reports whether a column holds remarks or names, as opposed to badly spelled numbers.
func (t *Table) isWords(column int) bool {
	if t.Numeric[column] {
		return remarkName.MatchString(t.Name(column)) && len(t.cells(column)) == 0
	}
	return column >= t.width()-t.Tags || !t.most(column, func(text string) bool {
		return nearNumber.MatchString(text) && !isAddress(text) && !identifier.MatchString(text) || cell.IsComplex(text)
	})
}

// isAddress knows a host's, with or without its port.
func isAddress(text string) bool {
	host, _, _ := strings.Cut(text, ":")
	_, err := netip.ParseAddr(host)
	return err == nil
}
