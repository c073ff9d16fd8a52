package summary

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Array is what clean --array found.
type Array struct {
	// These count the damaged samples, and give them as shares of all samples but the triggers'.
	Repaired        int64   `json:"repaired"`
	Unrepaired      int64   `json:"unrepaired"`
	RepairedShare   float64 `json:"repaired_share"`
	UnrepairedShare float64 `json:"unrepaired_share"`
	// Stretches counts those of each kind.
	Stretches map[string]int `json:"stretches"`
	// Bad lists the channels that are damaged in much of the recording, or at its end.
	Bad []BadChannel `json:"bad_channels"`
	// Isolated lists the others that had no useful neighbour at the end.
	Isolated []Named `json:"isolated_channels"`
}

// Named is a channel.
type Named struct {
	Index int    `json:"index"` // among the channels scored
	Name  string `json:"name"`
}

// BadChannel is a channel that is damaged in much of the recording, or at its end.
type BadChannel struct {
	Named
	// Rebuilt is whether it is no longer bad once the samples that were repaired are taken for good.
	Rebuilt bool `json:"rebuilt"`
}

// maxBadNamed is greater than maxNamed, because the user is to act on each.
const maxBadNamed = 64

func (a *Array) headline() string {
	text := fmt.Sprintf("Repaired %s (%.2f%%)", quantity(int(a.Repaired), "sample"), 100*a.RepairedShare)
	if a.Unrepaired > 0 {
		text += fmt.Sprintf(", and could not repair %s (%.2f%%)", comma(int(a.Unrepaired)), 100*a.UnrepairedShare)
	}
	return text + "."
}

func (a *Array) remarks() (remarks []string) {
	var bad, left []Named
	for _, c := range a.Bad {
		bad = append(bad, c.Named)
		if !c.Rebuilt {
			left = append(left, c.Named)
		}
	}
	if bad != nil {
		remarks = append(remarks, "Bad channels: "+listNamed(bad, maxBadNamed))
	}
	if left != nil {
		remarks = append(remarks, "Not rebuilt, so leave out of any analysis: "+listNamed(left, maxBadNamed))
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(a.Stretches)) {
		kinds = append(kinds, comma(a.Stretches[kind])+" "+kind)
	}
	if kinds != nil {
		remarks = append(remarks, "Stretches of damage: "+strings.Join(kinds, ", "))
	}
	if len(a.Isolated) > 0 {
		remarks = append(remarks, "No useful neighbour, so cleaned alone: "+listNamed(a.Isolated, maxNamed))
	}
	return remarks
}

func listNamed(channels []Named, most int) string {
	var names []string
	for _, c := range channels[:min(len(channels), most)] {
		names = append(names, label(Channel{Index: c.Index, Name: c.Name}))
	}
	list := strings.Join(names, ", ")
	if len(channels) > most {
		list += fmt.Sprintf(" and %s more", comma(len(channels)-most))
	}
	return list
}
