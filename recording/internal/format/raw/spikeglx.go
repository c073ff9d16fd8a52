package raw

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/rffbank/rffbank/internal/fileio/pick"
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

// get returns the value of a key, which older versions write without its tilde.
func (m meta) get(key string) string { return cmp.Or(m["~"+key], m[key]) }

// countKeys are the keys that count the channels of each kind, with how many of the last kinds are words of digital lines.
var countKeys = map[string]int{"snsApLfSy": 1, "snsMnMaXaDw": 1, "snsXaDwSy": 2}

// kinds returns the key that counts the channels, and the kind of each, counted from 0. It has none unless they add up.
func (m meta) kinds() (key string, kinds []int) {
	for _, key := range slices.Sorted(maps.Keys(countKeys)) {
		kinds = nil
		for kind, text := range strings.Split(m[key], ",") {
			count, _ := strconv.ParseUint(text, 10, 16) // What is not a count is none.
			kinds = append(kinds, slices.Repeat([]int{kind}, min(int(count), m.width()+1-len(kinds)))...)
		}
		if len(kinds) == m.width() {
			return key, kinds
		}
	}
	return "", nil
}

func (m meta) rate() float64 {
	rate, err := strconv.ParseFloat(cmp.Or(m["imSampRate"], m["niSampRate"], m["obSampRate"]), 64)
	if err != nil || !(rate > 1e-6 && rate < 1e12) {
		return 0
	}
	return rate
}

// mapEntry matches a channel of snsChanMap, such as (AP0;0:0).
var mapEntry = regexp.MustCompile(`\((\w+);\d+:\d+\)`)

// describe gives the channels their names and rate. SY and XD are words of digital lines.
func (m meta) describe(channels []format.Channel) {
	entries := mapEntry.FindAllStringSubmatch(m.get("snsChanMap"), -1)
	key, kinds := m.kinds()
	firstDigital, rate := strings.Count(m[key], ",")+1-countKeys[key], m.rate()
	for i := range channels {
		c := &channels[i]
		c.Rate, c.Trigger = rate, len(kinds) == len(channels) && kinds[i] >= firstDigital
		if len(entries) == len(channels) {
			c.Name = entries[i][1]
			c.Trigger = c.Trigger || strings.HasPrefix(c.Name, "SY") || strings.HasPrefix(c.Name, "XD")
		}
	}
}

// forResult returns the text that describes so many rows of some channels, which are in their order.
func (m meta) forResult(path string, kept []int, rows int64) string {
	result := maps.Clone(m)
	delete(result, "fileSHA1")
	result["fileName"], result["fileSizeBytes"] = filepath.ToSlash(path), strconv.FormatInt(2*rows*int64(len(kept)), 10)
	if m.rate() > 0 {
		result["fileTimeSecs"] = strconv.FormatFloat(float64(rows)/m.rate(), 'f', -1, 64)
	}
	if len(kept) < m.width() {
		result.keepOnly(kept)
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(result)) {
		if key != "" {
			text.WriteString(key + "=" + result[key] + "\n")
		}
	}
	return text.String()
}

var bracketed = regexp.MustCompile(`\([^()]*\)`)

// keepOnly rewrites the keys that count or list the channels.
func (m meta) keepOnly(kept []int) {
	if key, kinds := m.kinds(); kinds != nil {
		counts := make([]int, strings.Count(m[key], ",")+1)
		for _, kind := range pick.At(kinds, kept) {
			counts[kind]++
		}
		m[key] = joinNumbers(counts)
	}
	if acquired := m.acquired(); len(acquired) == m.width() {
		m["snsSaveChanSubset"] = joinNumbers(pick.At(acquired, kept))
	}
	// A map is a heading, and then an entry for each channel, or for each that has an electrode.
	for key, value := range m {
		entries := bracketed.FindAllString(value, -1)
		if !strings.HasPrefix(strings.TrimPrefix(key, "~"), "sns") || !strings.HasSuffix(key, "Map") || entries == nil {
			continue
		}
		mapped := slices.DeleteFunc(slices.Clone(kept), func(channel int) bool { return channel+1 >= len(entries) })
		m[key] = entries[0] + strings.Join(pick.At(entries[1:], mapped), "")
	}
	m["nSavedChans"] = strconv.Itoa(len(kept))
}

// acquired returns the number that the probe gives each channel, from a list such as 0:383,768.
func (m meta) acquired() (numbers []int) {
	if m["snsSaveChanSubset"] == "all" {
		return pick.All(m.width())
	}
	for item := range strings.SplitSeq(m["snsSaveChanSubset"], ",") {
		from, to, _ := strings.Cut(item, ":")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for n := first; err == nil && n <= last && len(numbers) <= m.width(); n++ {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func joinNumbers(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
