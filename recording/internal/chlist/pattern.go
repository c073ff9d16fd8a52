package chlist

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// isPattern reports whether an item has a wildcard, and is not a channel's very name.
func (f *Finder) isPattern(item string) bool {
	return strings.ContainsAny(item, "*?") && !strings.HasPrefix(item, "name:") && f.exactly(item) == nil
}

// matching returns the channels of numbers whose names match a pattern, in either case.
// In a pattern, * is any text and ? is any one character.
func (f *Finder) matching(pattern string) ([]int, error) {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	expression, err := regexp.Compile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil {
		return nil, fmt.Errorf("%q is not a usable pattern", pattern)
	}
	var found []int
	for i, c := range f.channels {
		if !c.Text && expression.MatchString(c.Name) {
			found = append(found, i)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%w matches %q; the names are %s", ErrNoChannel, pattern, phrase.List(format.Names(f.channels)))
	}
	return found, nil
}
