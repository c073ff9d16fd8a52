package verbs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// describeChosen has a line for each candidate that channels ended on.
func describeChosen(chosen []job.Chosen) string {
	return describeGroups("Each channel ended on", chosen, func(c job.Chosen) (string, string) { return describeCandidate(c.Chosen), c.Name })
}

// describeSeasons has a line for each set of seasons that forecasts used.
func describeSeasons(seasons []job.Seasons) string {
	return describeGroups("The forecast's seasons, in rows", seasons, func(s job.Seasons) (string, string) {
		return cmp.Or(s.Periods.String(), bank.NoSeason.String()), s.Name
	})
}

// describeGroups names the channels that have each text, the commonest first.
func describeGroups[T any](heading string, channels []T, describe func(T) (text, name string)) string {
	const mostLines = 12
	if len(channels) == 0 {
		return ""
	}
	var texts []string
	names := map[string][]string{}
	for _, c := range channels {
		text, name := describe(c)
		if names[text] == nil {
			texts = append(texts, text)
		}
		names[text] = append(names[text], name)
	}
	slices.SortStableFunc(texts, func(a, b string) int { return cmp.Compare(len(names[b]), len(names[a])) })
	var b strings.Builder
	fmt.Fprintf(&b, "\n%s:\n", heading)
	for _, text := range texts[:min(len(texts), mostLines)] {
		fmt.Fprintf(&b, "  %s: %s\n", text, phrase.Names(names[text]))
	}
	if len(texts) > mostLines {
		fmt.Fprintf(&b, "  and %d more\n", len(texts)-mostLines)
	}
	return b.String()
}

func describeCandidate(c bank.Chosen) string {
	if c.Events {
		return "only the references' events"
	}
	if c.Nothing {
		return "doing nothing"
	}
	s := c.Settings
	text := fmt.Sprintf("%s, %s", s.Algorithm, phrase.Count(s.Lags, "lag"))
	if c.Path != (bank.Path{}) {
		text += fmt.Sprintf(" from lag %d, in subbands", c.Path.Delay)
	}
	if s.Forget > 0 && s.Forget < 1 {
		text += ", a memory of " + phrase.Count(int64(math.Round(1/(1-s.Forget))), "row")
	}
	return text
}
