package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/template"

	"github.com/rffbank/rffbank/internal/job/request"
	"github.com/rffbank/rffbank/internal/text/message"
)

//go:embed functions.py.tmpl
var functions string

// lineWidth is ruff's, from pyproject.toml.
const lineWidth = 120

// notForBank are the settings that are about a whole recording or its files.
var notForBank = []message.Field{"channels", "ahead", "offline", "report", "save-state", "save-every", "block"}

func writePython(path string) error {
	keywords := map[string][]request.Setting{
		"run":  keywordsOf(request.Jobs),
		"tune": keywordsOf(request.Tunes),
		"Bank": keywordsOf(request.Jobs&^request.Classify, notForBank...),
	}
	for _, verb := range request.Jobs.List() {
		keywords[verb.String()] = keywordsOf(verb)
	}
	var text bytes.Buffer
	page := template.New("").Funcs(template.FuncMap{"parameters": parameters, "describe": describe, "jobs": request.Jobs.List}).Option("missingkey=error")
	if err := template.Must(page.Parse(functions)).Execute(&text, keywords); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

// keywordsOf lists each setting of some verbs once.
func keywordsOf(verbs request.Verb, without ...message.Field) []request.Setting {
	return slices.DeleteFunc(request.SettingsOf(verbs), func(s request.Setting) bool {
		skipped := s.ConcernsFiles() || slices.Contains(without, s.Name)
		without = append(slices.Clip(without), s.Name)
		return skipped
	})
}

// parameters declares each keyword on a line of its own, after so many spaces.
func parameters(indent int, keywords []request.Setting) string {
	var lines []string
	for _, s := range keywords {
		declared := s.Python + " | None = None"
		if s.Takes == "" {
			declared = "bool = False"
		}
		lines = append(lines, fmt.Sprintf("%*s%s: %s,", indent, "", s.Name.Key(), declared))
	}
	return strings.Join(lines, "\n")
}

// describe gives each keyword its help, as the Args of a docstring have it.
func describe(indent int, keywords []request.Setting) string {
	const hanging = 4
	var lines []string
	for _, s := range keywords {
		line := fmt.Sprintf("%*s%s:", indent, "", s.Name.Key())
		for word := range strings.FieldsSeq(message.Keywords.Literal(s.Help)) {
			if len(line)+len(word) >= lineWidth {
				lines, line = append(lines, line), strings.Repeat(" ", indent+hanging-1)
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
