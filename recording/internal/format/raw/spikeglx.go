package raw

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/lines"
)

// meta is the lines of key=value that SpikeGLX writes beside each .bin file of int16.
type meta map[string]string

func metaPath(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ".meta" }

// readMeta returns nil if a file has none from SpikeGLX.
func readMeta(path string) meta {
	const maxBytes = 1 << 20
	stat, err := os.Stat(metaPath(path))
	if err != nil || !stat.Mode().IsRegular() || stat.Size() > maxBytes {
		return nil
	}
	content, _ := os.ReadFile(metaPath(path)) // Without it, the options must say all.
	return parseMeta(string(content))
}

func parseMeta(text string) meta {
	m := meta{}
	reader := lines.NewReader(strings.NewReader(text), unicode.UTF8)
	for line, err := reader.Next(); err == nil; line, err = reader.Next() {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		m[key] = value
	}
	if m.width() == 0 {
		return nil
	}
	return m
}

func (m meta) width() int {
	width, err := strconv.ParseUint(m["nSavedChans"], 10, 16)
	if err != nil {
		return 0
	}
	return int(width)
}

// rows is Unknown for a recording that was never closed.
func (m meta) rows() int64 {
	size, err := strconv.ParseUint(m["fileSizeBytes"], 10, 62)
	if err != nil {
		return format.Unknown
	}
	return int64(size) / int64(2*m.width())
}

// mapEntry matches a channel of ~snsChanMap, such as (AP0;0:0).
var mapEntry = regexp.MustCompile(`\((\w+);\d+:\d+\)`)

// describe gives the channels their names and rate. SY and XD are words of digital lines.
func (m meta) describe(channels []format.Channel) {
	rate, err := strconv.ParseFloat(cmp.Or(m["imSampRate"], m["niSampRate"], m["obSampRate"]), 64)
	if err != nil || !(rate > 1e-6 && rate < 1e12) {
		rate = 0
	}
	entries := mapEntry.FindAllStringSubmatch(m["~snsChanMap"], -1)
	for i := range channels {
		c := &channels[i]
		c.Rate = rate
		if len(entries) == len(channels) {
			c.Name = entries[i][1]
			c.Trigger = strings.HasPrefix(c.Name, "SY") || strings.HasPrefix(c.Name, "XD")
		}
	}
}
