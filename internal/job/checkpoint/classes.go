package checkpoint

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/rffbank/rffbank/bank"
)

// A checkpoint keeps a label column's classes in its channel's name, as in "kind {cat,dog}", where cat is
// the target −1 and dog +1.
var (
	nameWithClasses = regexp.MustCompile(`(?s)^(.*) \{([^,{]*),([^,{]*)\}$`)
	classEscaper    = strings.NewReplacer("%", "%25", ",", "%2C", "{", "%7B")
)

// JoinClasses returns the name under which a label column is saved.
func JoinClasses(name string, classes []string) string {
	return fmt.Sprintf("%s {%s,%s}", name, classEscaper.Replace(classes[0]), classEscaper.Replace(classes[1]))
}

// splitClasses undoes JoinClasses. A plain name, as a program of one's own saves it, has the bank's −1 and 1.
func splitClasses(saved string) (name string, classes []string) {
	if parts := nameWithClasses.FindStringSubmatch(saved); parts != nil {
		first, errFirst := url.PathUnescape(parts[2])
		second, errSecond := url.PathUnescape(parts[3])
		if errFirst == nil && errSecond == nil {
			return parts[1], []string{first, second}
		}
	}
	return saved, []string{"-1", "1"}
}

// Labels are the targets of a bank that classifies.
type Labels struct {
	Channels []int
	Names    []string
	Classes  [][]string
}

// LabelsOf returns none for nil.
func LabelsOf(c *bank.Config) (l Labels) {
	if c == nil {
		return l
	}
	for _, f := range c.Filters {
		name, classes := splitClasses(c.Names[f.Target])
		l.Channels, l.Names, l.Classes = append(l.Channels, f.Target), append(l.Names, name), append(l.Classes, classes)
	}
	return l
}
