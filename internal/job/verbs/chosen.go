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

// describeChosen has a line for each candidate that channels ended on, the commonest first.
func describeChosen(chosen []job.Chosen) string {
	if len(chosen) == 0 {
		return ""
	}
	var candidates []string
	names := map[string][]string{}
	for _, c := range chosen {
		text := describeCandidate(c.Chosen)
		if names[text] == nil {
			candidates = append(candidates, text)
		}
		names[text] = append(names[text], c.Name)
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(len(names[b]), len(names[a])) })
	var b strings.Builder
	b.WriteString("\nEach channel ended on:\n")
	for _, text := range candidates {
		fmt.Fprintf(&b, "  %s: %s\n", text, phrase.Names(names[text]))
	}
	return b.String()
}

func describeCandidate(c bank.Chosen) string {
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
