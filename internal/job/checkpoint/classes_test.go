package checkpoint

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Checkpoints hold these spellings, so they cannot change.
func TestClassesInAName(t *testing.T) {
	for saved, want := range map[string][]string{
		"kind {cat,dog}":               {"kind", "cat", "dog"},
		"set {a,b} {%7Bx%2Cy},5%25\n}": {"set {a,b}", "{x,y}", "5%\n"},
	} {
		assert.Equal(t, saved, JoinClasses(want[0], want[1:]))
		name, classes := splitClasses(saved)
		assert.Equal(t, want, append([]string{name}, classes...))
	}

	name, classes := splitClasses("kind")
	assert.Equal(t, []string{"kind", "-1", "1"}, append([]string{name}, classes...))
}
