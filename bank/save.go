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
}

// Save writes a checkpoint: the configuration, random features, calibration, delay lines and models.
// [Load] reads it on any backend.
func (b *Bank) Save(w io.Writer) error {
	return b.use(func() error {
		c := &b.config
		h := header{c.Channels, c.Names, c.Job, c.Horizon, c.Delay, c.Textbook, c.FixedScale, b.samples, nil, b.wires, c.Array}
		for _, r := range b.recipes {
			h.Recipes = append(h.Recipes, r.Settings)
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

// saveMaps writes the random features of each recipe.
func (b *Bank) saveMaps(out *frames.Writer) {
	maps := make([]backend.FeatureMap, len(b.recipes))
	for i, w := range b.wires {
		maps[w.Recipe] = b.spec.Maps[b.spec.Filters[i].Map]
	}
	for _, m := range maps {
		out.Floats(m.Freq...)
		out.Floats(m.Phase...)
		out.End()
	}
}

func (b *Bank) saveChannels(out *frames.Writer) {
	for c := range b.config.Channels {
		for column := c; column < b.config.width(); column += b.config.Channels {
			writeWatched(out, b.watch.Export(column))
		}
		writeDelayed(out, &b.targets, c)
		out.End()
	}
}
