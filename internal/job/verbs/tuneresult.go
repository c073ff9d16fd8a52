package verbs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/setting"
	"github.com/rffbank/rffbank/internal/job/settingsfile"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// tuning is search's result. docs/settings.md promises its JSON keys.
type tuning struct {
	Input   string  `json:"input"`
	Output  string  `json:"output"`
	Job     string  `json:"job"`
	Rows    int     `json:"rows"`
	Seconds float64 `json:"seconds"`
	// MedianGain is nil if no channel was tuned.
	MedianGain *float64               `json:"median_gain_db"`
	Untuned    []string               `json:"untuned,omitempty"`
	Channels   []settingsfile.Channel `json:"channels"`
	Warnings   []string               `json:"warnings"`
}

func newTuning(o job.Options, file *settingsfile.File, rows int, elapsed time.Duration, warnings []string) tuning {
	t := tuning{Input: o.Input, Output: o.Output, Job: file.Job, Rows: rows, Seconds: elapsed.Seconds(), Channels: file.Channels, Warnings: warnings}
	var gains []float64
	for _, channel := range file.Channels {
		if channel.Gain == nil {
			t.Untuned = append(t.Untuned, channel.Name)
		} else {
			gains = append(gains, *channel.Gain)
		}
	}
	if slices.Sort(gains); gains != nil {
		t.MedianGain = new((gains[len(gains)/2] + gains[(len(gains)-1)/2]) / 2)
	}
	return t
}

func (t tuning) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "tune %s: %s, %s\n", t.Job, phrase.Count(len(t.Channels), "channel"), phrase.Count(t.Rows, "row"))
	if t.MedianGain != nil {
		fmt.Fprintf(&b, "Median gain against the untuned filter, on these rows: %+.1f dB.\n\n", *t.MedianGain)
		for _, s := range setting.TableOf[bank.Settings]() {
			t.tally(&b, string(message.FieldOf(s.Name)), func(c settingsfile.Channel) string { return s.Spell(&c.Settings) })
		}
	}
	if t.Untuned != nil {
		fmt.Fprintf(&b, "\nFlat, missing or too short to tune, so left as they were: %s\n", phrase.Names(t.Untuned))
	}
	fmt.Fprintf(&b, "\nWrote %s in %.2f s. Give it to %s as --settings.\n", phrase.Path(t.Output, "standard output"), t.Seconds, t.Job)
	return b.String()
}

// tally writes a line with the commonest values of one setting, and how many tuned channels chose each.
func (t tuning) tally(b *strings.Builder, name string, of func(settingsfile.Channel) string) {
	const shown = 4
	counts := map[string]int{}
	for _, c := range t.Channels {
		if value := of(c); c.Gain != nil && value != "0" {
			counts[value]++
		}
	}
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, value := range values {
		if len(t.Channels) > 1 {
			values[i] = fmt.Sprintf("%s (%d)", value, counts[value])
		}
	}
	if len(values) > shown {
		values = append(values[:shown], "…")
	}
	if len(values) > 0 {
		fmt.Fprintf(b, "  %-11s%s\n", name, strings.Join(values, ", "))
	}
}
