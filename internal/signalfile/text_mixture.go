package signalfile

import (
	"fmt"
	"slices"
	"strings"
)

// mixture notices when a long table's guessed series is really several, which a column of remarks tells
// apart. Their times then repeat: at once if they are interleaved, and from the first if not.
type mixture struct {
	shape       *tableShape
	roles       tableRoles
	first, last [][]string // rows, by series
}

// check takes each row in the file's order.
func (m *mixture) check(series Channel, row []string) error {
	if !m.roles.guessed || len(m.roles.remarks) == 0 || len(m.roles.time) == 0 {
		return nil
	}
	if series.Index == len(m.first) {
		m.first, m.last = append(m.first, slices.Clone(row)), append(m.last, slices.Clone(row))
	}
	time := m.roles.time[0]
	for _, earlier := range [][]string{m.first[series.Index], m.last[series.Index]} {
		for _, column := range m.roles.remarks {
			if earlier[time] == row[time] && earlier[column] != row[column] {
				var guess []string
				for _, column := range m.roles.series {
					guess = append(guess, m.shape.option(column))
				}
				return fmt.Errorf("the series %s has rows for both %s and %s at one time; if those are different series give --series-column %q, and otherwise --series-column %q",
					quoted(series.Name), quoted(earlier[column]), quoted(row[column]),
					strings.Join(append(guess, m.shape.option(column)), ","), strings.Join(guess, ","))
			}
		}
	}
	copy(m.last[series.Index], row)
	return nil
}
