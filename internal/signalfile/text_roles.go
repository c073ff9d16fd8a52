package signalfile

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const monthName = `\b(jan(uary?)?|feb(ruary?)?|mar(ch)?|apr(il)?|may|jun[ei]?|jul[yi]?|aug(ust)?|sep(t(ember)?)?|oct(ober)?|nov(ember)?|dec(ember)?)`

var (
	timeName = regexp.MustCompile(`(?i)^(time|times|t|ts|ds|time ?stamp|date|date[ _/]?time|seconds|secs?|elapsed|zeit|datum)` +
		`([ _](s|ms|us|ns|sec|utc|stamp)| ?[(\[].*[)\]])?$`)
	// counterName is a row number's, which serves as the time only in the first column.
	counterName = regexp.MustCompile(`(?i)^(|index|sample|step|row|Unnamed: 0)$`)
	secondsName = regexp.MustCompile(`(?i)^((time|t|elapsed)([ _](s|sec)| ?[(\[](s|sec|seconds)[)\]])?|seconds|secs?)$`)
	seriesName  = regexp.MustCompile(`(?i)^(series|channel|sensor|metric|signal|variable|name|host|tag|unique|item)([ _]?(id|name))?$`)
	dateLike    = regexp.MustCompile(`(?i)^\d{1,4}[-/.]\d{1,2}[-/. T]|^\d{4}-\d\d$|\d:\d\d|^\d{8}T|` + monthName + `\.?[ -]\d`)
	withUnit    = regexp.MustCompile(`^(.*\S) \[([^\[\]]+)\]$`)
)

func isTimeName(name string) bool { return timeName.MatchString(name) }

const noColumn = -1

// tableRoles says what each column of a table is for.
type tableRoles struct {
	time   []int
	series []int // none in a wide table
	values []int
	// remarks are a long table's other columns of words, which are left out.
	remarks []int
	// guessed is set if no option named the series.
	guessed bool
}

func (t *tableShape) name(column int) string {
	if t.header == nil {
		return ""
	}
	return unprotect(t.header[column])
}

// option returns what an option would call a column.
func (t *tableShape) option(column int) string { return cmp.Or(t.name(column), strconv.Itoa(column)) }

// channel names a column, taking its unit from a row of units or from "name [unit]".
func (t *tableShape) channel(column, index int) Channel {
	c := namedChannel(t.name(column), index)
	if t.units != nil && c.Unit == "" && t.units[column] != "-" {
		c.Unit = strings.Trim(t.units[column], "[]()")
	}
	return c
}

func namedChannel(heading string, index int) Channel {
	c := Channel{Index: index, Name: heading, Length: Unknown}
	if parts := withUnit.FindStringSubmatch(heading); parts != nil {
		c.Name, c.Unit = parts[1], parts[2]
	} else if heading == "" {
		c.Name = defaultName(index)
	}
	return c
}

// find returns the columns that an option names. Its indices count every column of the table.
func (t *tableShape) find(flag, list string) ([]int, error) {
	if list == "" || list == "none" {
		return nil, nil
	}
	all := make([]Channel, t.width)
	for column := range all {
		all[column] = t.channel(column, column)
	}
	columns, err := newChannelFinder(all).resolve(list)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return columns, nil
}

func (t *tableShape) assignRoles(options Options) (roles tableRoles, err error) {
	text := options.Text
	if roles.time, err = t.find("--time-column", text.Time); err != nil {
		return roles, err
	}
	series, err := t.find("--series-column", text.Series)
	if err != nil {
		return roles, err
	}
	if text.Time == "" {
		// A label may look like a date, and its column may be called t.
		roles.time = slices.DeleteFunc(t.guessTime(series), func(column int) bool {
			return options.Labels != "" && slices.Contains(strings.Split(options.Labels, ","), t.name(column))
		})
	}
	for column := range t.width {
		if !slices.Contains(roles.time, column) && !slices.Contains(series, column) {
			roles.values = append(roles.values, column)
		}
	}
	if text.Series == "" && options.Labels == "" && (len(roles.time) > 0 || len(roles.values) == 2) {
		series, roles.values = t.guessSeries(roles.values, len(roles.time) > 0)
		roles.guessed = true
	}
	if len(roles.values) == 0 {
		return roles, fmt.Errorf("no column is left for samples; if %s holds them, give --time-column none", quoted(t.name(0)))
	}

	if roles.series = series; series == nil {
		return roles, nil
	}
	if text.Time == "" && len(roles.time) > 1 && roles.time[0] == 0 && counterName.MatchString(t.name(0)) {
		roles.time = roles.time[1:]
	}
	if len(roles.values) > 1 {
		roles.remarks = slices.DeleteFunc(slices.Clone(roles.values), func(column int) bool { return !t.isWords(column) })
		roles.values = slices.DeleteFunc(roles.values, t.isWords)
	}
	if text.Value != "" {
		if roles.values, err = t.find("--value-column", text.Value); err != nil {
			return roles, err
		}
	}
	if len(roles.values) != 1 || len(roles.time) > 1 {
		return roles, fmt.Errorf("a long table has one column each of time and value, and this has %d and %d; "+
			"choose with --time-column and --value-column, or give --series-column none", len(roles.time), len(roles.values))
	}
	return roles, nil
}

func (t *tableShape) guessTime(series []int) (columns []int) {
	for column := range t.width {
		name := t.name(column)
		isTime := isTimeName(name) || t.header != nil && column == 0 && counterName.MatchString(name)
		// T beside other columns is a temperature more often than a time.
		if len(name) <= 2 && column > 0 && (t.numeric[0] || len(columns) > 0) {
			isTime = false
		}
		if !t.numeric[column] && !seriesName.MatchString(name) {
			isTime = isTime || slices.ContainsFunc(t.rows, func(row sampleRow) bool { return dateLike.MatchString(row.cell(column)) })
		}
		if isTime && t.width > 1 && !slices.Contains(series, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// guessSeries looks for columns that are named like a series or, beside a time, for text before the only other column.
func (t *tableShape) guessSeries(columns []int, timed bool) (series, values []int) {
	for _, column := range columns {
		// A wide table may have a channel called "signal", so a column of numbers needs a plainer name.
		name := strings.ToLower(t.name(column))
		if seriesName.MatchString(name) && (!t.numeric[column] || name == "series" || strings.HasSuffix(name, "id")) {
			series = append(series, column)
		} else {
			values = append(values, column)
		}
	}
	switch {
	case series != nil && values != nil:
		return series, values
	case timed && len(columns) == 2 && !t.numeric[columns[0]] && t.numeric[columns[1]]:
		return columns[:1], columns[1:]
	}
	return nil, columns
}

// isWords reports whether a column holds remarks or names, as opposed to badly spelled numbers.
func (t *tableShape) isWords(column int) bool {
	words := false
	for _, row := range t.rows {
		if cell := row.cell(column); !isMissing(cell) {
			if first, _ := utf8.DecodeRuneInString(cell); !unicode.IsLetter(first) || isNumber(cell) {
				return false
			}
			words = true
		}
	}
	return words
}

// guessRate returns the rate of a time column that is named as seconds and evenly spaced, or 0.
func (t *tableShape) guessRate(time []int, style numberStyle) float64 {
	if len(time) != 1 || len(t.rows) < 2 || !secondsName.MatchString(t.channel(time[0], 0).heading()) {
		return 0
	}
	seconds := make([]float64, len(t.rows))
	for i, row := range t.rows {
		var ok bool
		if seconds[i], _, ok = style.parse(row.cell(time[0])); !ok {
			return 0
		}
	}
	span := seconds[len(seconds)-1] - seconds[0]
	step, jitter := span/float64(len(seconds)-1), 0.0
	for i, s := range seconds {
		jitter = max(jitter, math.Abs(s-seconds[0]-float64(i)*step))
	}
	if !(step > 1e-12 && step < 1e12 && jitter < step/4) {
		return 0
	}
	// Times are printed to a few digits, so a whole rate within their error is the true one.
	if whole := math.Round(1 / step); math.Abs(whole*step-1) <= 2*jitter/span {
		return whole
	}
	return tidy(1 / step)
}
