package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/rffbank/rffbank/internal/job/request"
)

// The table of flags lies between these lines.
const (
	opening = "<!-- flags: make generate writes these tables from internal/job/request/table.go -->\n"
	closing = "<!-- end of flags -->\n"
)

var flagPattern = regexp.MustCompile(`--[a-z-]+`)

func writeManual(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return fmt.Errorf("%s lacks the lines %q and %q", path, opening, closing)
	}
	return os.WriteFile(path, []byte(before+opening+flagTables()+"\n"+closing+after), 0o644)
}

// flagTables has a table for each group. The verbs that most of its flags share are named once, above it.
func flagTables() string {
	var groups []request.Group
	settings := map[request.Group][]request.Setting{}
	for _, s := range request.SettingsOf(request.All) {
		if settings[s.Group] == nil {
			groups = append(groups, s.Group)
		}
		settings[s.Group] = append(settings[s.Group], s)
	}
	var text strings.Builder
	for _, group := range groups {
		usual := usualVerbs(settings[group])
		fmt.Fprintf(&text, "\n**%s**", strings.TrimSuffix(group.Title, ":"))
		if usual != 0 {
			fmt.Fprintf(&text, ", for %s", nameVerbs(usual))
		}
		text.WriteString("\n\n| Flag | Meaning (default) |\n|---|---|\n")
		for _, s := range settings[group] {
			help := flagPattern.ReplaceAllString(s.Help, "`$0`")
			if s.Verbs != usual {
				help = "*" + nameVerbs(s.Verbs) + ":* " + help
			}
			fmt.Fprintf(&text, "| `%s` | %s |\n", strings.TrimSpace(s.Name.String()+" "+s.Takes), help)
		}
	}
	return text.String()
}

// usualVerbs returns the verbs of over half of some settings, or 0.
func usualVerbs(settings []request.Setting) request.Verb {
	counts := map[request.Verb]int{}
	for _, s := range settings {
		if counts[s.Verbs]++; 2*counts[s.Verbs] > len(settings) {
			return s.Verbs
		}
	}
	return 0
}

// nameVerbs is short for all the jobs, or all the searches.
func nameVerbs(verbs request.Verb) string {
	var names []string
	if verbs&request.Jobs == request.Jobs {
		names, verbs = append(names, "every job"), verbs&^request.Jobs
	}
	if verbs&request.Tunes == request.Tunes {
		names, verbs = append(names, "tune"), verbs&^request.Tunes
	}
	if verbs != 0 {
		names = append(names, verbs.String())
	}
	return strings.Join(names, ", ")
}
