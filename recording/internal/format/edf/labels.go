package edf

import (
	"strconv"
	"strings"
)

const labelWidth, unitWidth = 16, 8

// labels fits names to the header. Names that differed still do: a number ends those that would not.
func labels(names []string) []string {
	// owners has the name behind each label. Those that fit have the first claim on themselves.
	owners := map[string]string{"EDF Annotations": "", "BDF Annotations": ""}
	for _, name := range names {
		if _, taken := owners[name]; !taken && shorten(toASCII(name)) == name {
			owners[name] = name
		}
	}
	fitted, numbered := make([]string, len(names)), 1
	for i, name := range names {
		label := shorten(toASCII(name))
		for owner, taken := owners[label]; taken && owner != name; owner, taken = owners[label] {
			numbered++
			suffix := "~" + strconv.Itoa(numbered)
			label = prefix(toASCII(name), labelWidth-len(suffix)) + suffix
		}
		fitted[i], owners[label] = label, name
	}
	return fitted
}

// shorten drops the middle of a name, since related names tend to differ at the end.
func shorten(name string) string {
	const kept = 6
	if len(name) <= labelWidth {
		return name
	}
	return name[:labelWidth-kept-1] + "~" + name[len(name)-kept:]
}

func prefix(text string, width int) string { return text[:min(len(text), width)] }

func toASCII(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'µ' || r == 'μ':
			return 'u'
		case r < ' ' || r > '~':
			return '_'
		}
		return r
	}, strings.TrimSpace(text))
}
