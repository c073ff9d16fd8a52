package bank

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/rffbank/rffbank/internal/atomicfile"
	"github.com/rffbank/rffbank/internal/backend"
	"github.com/rffbank/rffbank/internal/frames"
)

// A checkpoint starts with magic and a uint32 version. docs/checkpoints.md gives the rest of the layout.
// Every released version must go on loading: testdata has one file of each.
const (
	magic         = "RFFBANK\n"
	formatVersion = 2
)

// header is a checkpoint's first frame, in JSON.
type header struct {
	Channels   int      `json:"channels"`
	Names      []string `json:"names,omitempty"`
	Job        Job      `json:"job"`
	Horizon    int      `json:"horizon"`
	Delay      int      `json:"delay"`
	Textbook   bool     `json:"textbook"`
	FixedScale bool     `json:"fixed_scale"`
	Samples    int64    `json:"samples"`
	// Recipes have their defaults filled in, so that a change of defaults leaves saved banks as they were.
	Recipes []Settings `json:"recipes"`
	Filters []wire     `json:"filters"`
	// Array says that the repairer's frames follow the filters'.
	Array bool `json:"array,omitempty"`
	// Candidates has a list for each recipe, which is empty if that is a single filter.
	Candidates [][]model `json:"candidates,omitempty"`
	Mains      float64   `json:"mains,omitempty"`
	SampleRate float64   `json:"sample_rate,omitempty"`
}

// Save writes a checkpoint: the configuration, random features, calibration, delay lines and models.
// [Load] reads it on any backend.
func (b *Bank) Save(w io.Writer) error {
	return b.use(func() error {
		c := &b.config
		h := header{
			Channels: c.Channels, Names: c.Names, Job: c.Job, Horizon: c.Horizon, Delay: c.Delay, Textbook: c.Textbook,
			FixedScale: c.FixedScale, Samples: b.samples, Filters: b.wires, Array: c.Array, Mains: c.Mains, SampleRate: c.SampleRate,
		}
		for _, r := range b.recipes {
			h.Recipes, h.Candidates = append(h.Recipes, r.Settings), append(h.Candidates, r.candidates())
		}
		text, err := json.Marshal(h)
		if err != nil {
			return err
		}
		if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)); err != nil {
			return err
		}
		out := frames.NewWriter(w)
		out.Bytes(text)
		out.End()
		b.saveMaps(out)
		b.saveChannels(out)
		err = b.eachState(true, func(i int, st *backend.State) {
			out.Int(int64(i))
			writeState(out, st)
			writeArbiter(out, &st.Arbiter, b.roleOf(i))
			out.End()
		})
		if err == nil && b.array != nil {
			err = b.array.Save(out)
		}
		if err != nil {
			return err
		}
		return out.Flush()
	})
}

// SaveFile writes a checkpoint to a file. Whatever happens, the file holds either its old content or the
// whole checkpoint.
func (b *Bank) SaveFile(path string) error {
	f, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if err := b.Save(f); err != nil {
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	return f.Commit()
}

// saveMaps writes the random features of each model of each recipe.
func (b *Bank) saveMaps(out *frames.Writer) {
	first := make([]int, len(b.recipes))
	for i, w := range b.wires {
		first[w.Recipe] = b.outputs[i].First
	}
	for k, r := range b.recipes {
		for _, f := range b.spec.Filters[first[k]:][:len(r.models)] {
			out.Floats(b.spec.Maps[f.Map].Freq...)
			out.Floats(b.spec.Maps[f.Map].Phase...)
			out.End()
		}
	}
}

func (b *Bank) saveChannels(out *frames.Writer) {
	for c := range b.config.Channels {
		for column := c; column < b.config.width(); column += b.config.Channels {
			writeWatched(out, b.watch.Export(column))
		}
		writeDelayed(out, &b.targets, c)
		if b.hum != nil {
			out.Floats(b.hum.Export(nil, c)...)
		}
		out.End()
	}
}
