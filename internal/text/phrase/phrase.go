// Package phrase spells the parts of messages: counts, lists, and text that came from a file.
package phrase

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count returns a number with its noun, such as "1,024 rows".
func Count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// List joins the first few items, so that a message stays readable at thousands of channels.
func List(items []string) string { return abridge(items, 8, shorten) }

// Names is List with each item in quotation marks.
func Names(names []string) string { return abridge(names, 6, Quote) }

func abridge(items []string, most int, spell func(string) string) string {
	shown := make([]string, min(len(items), most))
	for i := range shown {
		shown[i] = spell(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}

// longest is the most characters of a file's text that a message shows.
const longest = 60

// Quote puts text in quotation marks, shortened if it is long.
func Quote(text string) string { return strconv.Quote(shorten(text)) }

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// Path returns a path, or the name of the stream that "-" stands for.
func Path(path, stream string) string {
	if path == "-" {
		return stream
	}
	return path
}
