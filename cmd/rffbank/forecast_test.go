package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rffbank/rffbank/internal/synth"
)

func TestASeasonIsTunedSavedAndHeld(t *testing.T) {
	sh := newShell(t)
	sh.save("in.npy", synth.HourlyLoad(2500, 1))
	assert.Contains(t, sh.must("tune predict in.npy --effort 0.01 -o s.json"), "24,168")
	sh.must("predict in.npy --settings s.json -o tuned.npy")
	sh.must("predict in.npy --season 168,24 --state s -o given.npy")
	assert.Equal(t, sh.load("given.npy"), sh.load("tuned.npy"))

	sh.must("predict in.npy --settings s.json --state s -o out.npy")
	sh.refuses("predict in.npy --season 24 --state s -o out.npy", "it has --season 24,168, not 24")
	sh.refuses("predict in.npy --season day -o out.npy", "whole numbers of rows")
	sh.refuses("predict in.npy --season 2,3,4,5,6 -o out.npy", "the limit is 4")
	sh.refuses("predict in.npy --feedback 2 -o out.npy", "--feedback is for a filter with inputs")
}

func TestAFrozenFeedbackModelWithNoTargetRunsFree(t *testing.T) {
	sh := newShell(t)
	drive, response := synth.Noise{Sigma: 1}.Series(3000, 1), make([]float64, 3000)
	for i := 2; i < len(drive); i++ {
		response[i] = 1.8*response[i-1] - 0.95*response[i-2] + 0.1*drive[i]
	}
	sh.save("both.npy", drive, response)
	sh.save("drive.npy", drive)
	sh.must("identify both.npy --input 0 --target 1 --feedback 2 --lags 1 --offline --state s -o out.npy")
	sh.must("identify drive.npy --input 0 --state s --freeze -o free.npy")
	assert.Less(t, relativeDB(sh.load("free.npy")[0], response, 500), -40.0)
}
