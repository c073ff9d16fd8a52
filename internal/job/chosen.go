package job

import "github.com/rffbank/rffbank/bank"

// Chosen is the candidate that a channel of Cancel or Identify ended on.
type Chosen struct {
	Name string `json:"name"`
	bank.Chosen
}

// listChosen returns nil unless the filters read other channels. It leaves out the channels that were passed through.
func (m *channelModel) listChosen(triggers []Trigger) ([]Chosen, error) {
	if len(m.config.Filters[0].Inputs) == 0 && (!m.config.Array || m.config.Job != Cancel) {
		return nil, nil
	}
	all, err := m.Chosen()
	if err != nil {
		return nil, err
	}
	passed := map[int]bool{}
	for _, t := range triggers {
		passed[t.Index] = t.UntilRow == nil
	}
	var list []Chosen
	for i, name := range m.names {
		if !passed[i] {
			list = append(list, Chosen{name, all[i]})
		}
	}
	return list, nil
}
