package summary

import (
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/bank"
)

// Confusion counts labelled rows by true class, and then by predicted class.
type Confusion [2][2]int

// Merge adds the counts of the next stretch of rows.
func (c Confusion) Merge(next Confusion) Confusion {
	for truth := range c {
		c[truth][0] += next[truth][0]
		c[truth][1] += next[truth][1]
	}
	return c
}

func (c Confusion) of(truth int) int { return c[truth][0] + c[truth][1] }

// share returns a count as a part of the labelled rows, or nil if there are none.
func (c Confusion) share(count int) *float64 {
	if n := c.of(0) + c.of(1); n > 0 {
		return new(float64(count) / float64(n))
	}
	return nil
}

func (c Confusion) errorRate() *float64 { return c.share(c[0][1] + c[1][0]) }

// ClassOf returns the class that a score, or a target of ±1, stands for.
func ClassOf(score float32) int {
	if score > 0 {
		return 1
	}
	return 0
}

// ClassScorer accumulates the errors of label columns.
type ClassScorer struct {
	names     []string
	classes   [][]string
	timelines []Timeline[Confusion]
	rows      int
}

// NewClassScorer takes the name and the two classes of each label column.
func NewClassScorer(names []string, classes [][]string) *ClassScorer {
	s := &ClassScorer{names: names, classes: classes}
	for range names {
		s.timelines = append(s.timelines, NewTimeline[Confusion](maxSpans, 1))
	}
	return s
}

// Add scores the next rows. targets are ±1, or NaN where there is no label.
func (s *ClassScorer) Add(targets, scores []float32) {
	for i, target := range targets {
		var row Confusion
		if Finite(target) {
			row[ClassOf(target)][ClassOf(scores[i])] = 1
		}
		s.timelines[i%len(s.names)].Add(row, 1)
	}
	s.rows += len(targets) / len(s.names)
}

// Classification is the score of Classify. An error is a share from 0 to 1, and nil without labelled rows.
type Classification struct {
	Job    bank.Job `json:"job"`
	Rows   int      `json:"rows"`
	Labels []Label  `json:"labels"`
}

// Label is the score of one label column.
type Label struct {
	Name            string   `json:"name"`
	Classes         []string `json:"classes"`
	Unlabelled      int      `json:"unlabelled"`
	Error           *float64 `json:"error,omitempty"`
	SecondHalfError *float64 `json:"second_half_error,omitempty"`
	// MajorityError is that of always answering with the commoner class.
	MajorityError *float64  `json:"majority_error,omitempty"`
	Confusion     Confusion `json:"confusion"`
	// Curve is the error of each of up to 32 equal stretches of the rows.
	Curve []*float64 `json:"-"`
}

// Summary returns the score of the rows so far.
func (s *ClassScorer) Summary() Classification {
	sum := Classification{Job: bank.Classify, Rows: s.rows}
	for c, timeline := range s.timelines {
		l := Label{Name: s.names[c], Classes: s.classes[c]}
		var late Confusion
		for i, span := range timeline.Spans() {
			if l.Confusion = l.Confusion.Merge(span); i >= (s.rows+timeline.Width())/(2*timeline.Width()) {
				late = late.Merge(span)
			}
			l.Curve = append(l.Curve, span.errorRate())
		}
		all := l.Confusion
		l.Error, l.SecondHalfError, l.MajorityError = all.errorRate(), late.errorRate(), all.share(min(all.of(0), all.of(1)))
		l.Unlabelled = s.rows - all.of(0) - all.of(1)
		sum.Labels = append(sum.Labels, l)
	}
	return sum
}

// Headline returns a label column's result in a sentence or two.
func (l Label) Headline() string {
	if l.Error == nil {
		return "No row has a label to score against."
	}
	text := percent(l.Error) + " wrong overall"
	if l.SecondHalfError != nil {
		text += ", " + percent(l.SecondHalfError) + " over the second half"
	}
	text += fmt.Sprintf("; always answering with the commoner class would be %s wrong.", percent(l.MajorityError))
	if l.Unlabelled > 0 {
		text += fmt.Sprintf(" Predicted without a label: %s.", quantity(l.Unlabelled, "row"))
	}
	return text
}

// Table returns the errors as text for a terminal: a confusion table for each of a few label columns, or
// a line for each of many.
func (c Classification) Table() string {
	const maxTables = 4
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s, %s, each predicted before its label was seen\n", c.Job, quantity(len(c.Labels), "label column"), quantity(c.Rows, "row"))
	if len(c.Labels) > maxTables {
		rows := [][]string{{"label", "wrong", "second half", "commoner class", "unlabelled"}}
		for _, l := range c.Labels {
			rows = append(rows, []string{printable(l.Name), percent(l.Error), percent(l.SecondHalfError), percent(l.MajorityError), comma(l.Unlabelled)})
		}
		b.WriteString("\n")
		writeColumns(&b, rows)
		b.WriteString("\nThe JSON and the report give each confusion table.\n")
		return b.String()
	}
	for _, l := range c.Labels {
		if fmt.Fprintf(&b, "\n%s: %s\n", printable(l.Name), l.Headline()); l.Error == nil {
			continue
		}
		first, second := printable(l.Classes[0]), printable(l.Classes[1])
		b.WriteString("\n")
		writeColumns(&b, [][]string{
			{"", "predicted " + first, "predicted " + second},
			{"labelled " + first, comma(l.Confusion[0][0]), comma(l.Confusion[0][1])},
			{"labelled " + second, comma(l.Confusion[1][0]), comma(l.Confusion[1][1])},
		})
	}
	return b.String()
}

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}
