package job

import (
	"math"

	"github.com/rffbank/rffbank/bank"
)

// Seasons are those that the forecast of a channel used.
type Seasons struct {
	Name    string       `json:"name"`
	Periods bank.Periods `json:"periods"`
}

// suggestSeasons tells the bank of the cycles in the input's calendar.
func (m *channelModel) suggestSeasons() error {
	channels := m.runner.input.Info().Channels
	likely := make([][]int, min(len(channels), m.config.Channels))
	for c := range likely {
		for _, rows := range channels[c].Seasons {
			likely[c] = append(likely[c], int(math.Round(rows)))
		}
	}
	return m.SuggestSeasons(likely)
}

func (m *channelModel) listSeasons() (list []Seasons) {
	for i, periods := range m.seasons {
		list = append(list, Seasons{m.names[i], periods})
	}
	return list
}
