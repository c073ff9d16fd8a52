package sheet

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestProtectionIsReversible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("'=+-@1a"))).Draw(t, "text")
		require.False(t, isFormula(Protect(text)))
		require.Equal(t, text, Unprotect(Protect(text)))
	})
}

func TestFileKeepsTextAndNumbersApart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "events.csv")
	list, err := Create(nil, path, "channel", "value")
	require.NoError(t, err)
	require.NoError(t, list.Write("@SUM(1,2)", "-1.5"))
	require.NoError(t, list.Commit())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "channel,value\n\"'@SUM(1,2)\",-1.5\n", string(content))
}
