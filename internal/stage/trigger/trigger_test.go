package trigger

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNames(t *testing.T) {
	for _, name := range []string{"Status", "TRIGGER", "trig_2", "STI 014", "STI101", "UPPT001", "Marker", "Event marker", "event_id", "TTL"} {
		assert.True(t, IsName(name), name)
	}
	for _, name := range []string{"Cz", "ch0", "Marker 1", "events_per_second", "stimulus", "STI", "triglyceride", "web/status"} {
		assert.False(t, IsName(name), name)
	}
}

// pulse is a code for the last width rows of each period.
func pulse(period, width int, code float64) func(int) float64 {
	return func(row int) float64 {
		if row%period >= period-width {
			return code
		}
		return 0
	}
}

func sum(a, b func(int) float64) func(int) float64 {
	return func(row int) float64 { return a(row) + b(row) }
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		sample func(row int) float64
		want   Verdict
	}{
		"codes":                  {pulse(150, 20, 64), Codes},
		"one-row codes":          {pulse(20, 1, 1), Codes},
		"overlapping codes":      {sum(pulse(200, 30, 4), pulse(195, 5, 1)), Codes},
		"codes and gaps":         {sum(pulse(150, 2, 3), pulse(70, 3, math.NaN())), Codes},
		"codes below 255":        {sum(pulse(1, 1, 255), pulse(700, 1, -1)), Codes},
		"idle at 65280":          {pulse(1, 1, 65280), Silent},
		"held codes above 128":   {sum(pulse(1, 1, 128), pulse(400, 2, 4)), Codes},
		"one-row codes above 9":  {sum(pulse(1, 1, 9), sum(pulse(200, 1, 2), pulse(400, 1, 2))), Codes},
		"codes of a signed word": {sum(pulse(1, 1, -256), pulse(150, 5, 3)), Codes},
		"a flickering reading":   {sum(pulse(1, 1, 20), pulse(150, 5, 1)), Signal},
		"packet counter":         {func(row int) float64 { return float64((row + row/300) % 256) }, Counts},
		"sawtooth":               {func(row int) float64 { return float64(row % 50 * 3) }, Signal},
		"zero":                   {pulse(1, 1, 0), Silent},
		"flat":                   {pulse(1, 1, 7), Signal},
		"missing":                {pulse(1, 1, math.NaN()), Signal},
		"square wave":            {pulse(200, 100, 1), Signal},
		"spike in a reading":     {sum(pulse(1, 1, 20), pulse(300, 1, 50)), Signal},
		"fractional spike":       {pulse(300, 1, 2.5), Signal},
		"negative spike":         {pulse(300, 1, -1), Signal},
		"busy count":             {pulse(6, 1, 2), Signal},
		"whole degrees":          {func(row int) float64 { return math.Round(20 + 3*math.Sin(float64(row)/400)) }, Signal},
		"a quantised rainfall":   {func(row int) float64 { return math.Round(4 * math.Exp(-math.Pow(float64(row-500)/50, 2))) }, Signal},
	} {
		var rows []float32
		for row := range 1000 {
			rows = append(rows, 0.5, float32(c.sample(row)))
		}
		assert.Equal(t, c.want, Survey(rows, 2, 1).Verdict, name)
	}
}

func TestASurveyNeedsManyRowsOfATrigger(t *testing.T) {
	assert.Equal(t, Signal, Survey(make([]float32, leastRows-1), 1, 0).Verdict)
	assert.Equal(t, Silent, Survey(make([]float32, leastRows), 1, 0).Verdict)
}

func TestWhichLabelsAreAuxiliary(t *testing.T) {
	for _, c := range []struct{ data, auxiliary []string }{
		{[]string{"Cz"}, []string{"EOG", "VEOG", "EOG left", "MISC 001", "CHPI004", "HLC0011", "SYS201"}},
		{[]string{"Fz", "Cz", "Pz", "Oz", "Status"}, []string{"EKG"}},
		{[]string{"EEG Fpz-Cz"}, []string{"ECG II", "EMG submental", "Resp oro-nasal", "Temp rectal"}},
		{data: []string{"ECG I", "ECG II", "x", "y", "z", "Status"}},
		{data: []string{"EOG1", "EOG2", "Trigger"}},
		{data: []string{"temp", "light", "sys", "miscount", "geography"}},
	} {
		want := slices.Concat(make([]bool, len(c.data)), slices.Repeat([]bool{true}, len(c.auxiliary)))
		assert.Equal(t, want, FindAuxiliary(slices.Concat(c.data, c.auxiliary)), c.data)
	}
}

func TestWhereALineGivesUp(t *testing.T) {
	for want, samples := range map[int][]float32{
		0:    {0.25},
		3:    {1, 2, 3, 4},
		8:    {510, 517, 505, 520, 512, 508, 515, 511, 519, 502},
		1000: slices.Repeat([]float32{5}, 2000),
		-1:   slices.Repeat(append(make([]float32, 40), 8, 8, 8, 8, 8, 8, 8, 8, 8, 8), 1000),
	} {
		var line Line
		assert.Equal(t, want, slices.IndexFunc(samples, func(v float32) bool { return !line.Accepts(v) }))
	}
}
