package bank

import (
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/rffbank/rffbank/internal/codec/records"
	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/stage"
)

// A checkpoint starts with magic and a uint32 version. docs/architecture.md gives the rest of the layout.
// Every released version must go on loading: testdata has one file of each.
const (
	magic         = "RFFBANK\n"
	formatVersion = 3
)

// header is a checkpoint's first record, in JSON.
type header struct {
	Channels   int      `json:"channels"`
	Names      []string `json:"names,omitempty"`
	Origins    []Origin `json:"origins,omitempty"`
	Job        Job      `json:"job"`
	Horizon    int      `json:"horizon"`
	Delay      int      `json:"delay"`
	Textbook   bool     `json:"textbook"`
	FixedScale bool     `json:"fixed_scale"`
	Samples    int64    `json:"samples"`
	// Backend is the kind that stepped the last rows, cpu or gpu, or empty if that is not known.
	Backend Backend `json:"backend,omitempty"`
	// Designs have their defaults filled in, so that a change of defaults leaves saved banks as they were.
	Designs []Settings `json:"recipes"`
	Filters []wiring   `json:"filters"`
	Array   bool       `json:"array,omitempty"`
	// Candidates has a list for each design, which is empty if that is a single filter.
	Candidates [][]candidate `json:"candidates,omitempty"`
	Mains      float64       `json:"mains,omitempty"`
	SampleRate float64       `json:"sample_rate,omitempty"`
	Coverage   float64       `json:"coverage,omitempty"`
	Path       Path          `json:"path,omitzero"`
}

// header returns what belongs to the bank as a whole, whatever its channels.
func (c *Config) header() header {
	return header{
		Job: c.Job, Horizon: c.Horizon, Delay: c.Delay, Textbook: c.Textbook, FixedScale: c.FixedScale,
		Array: c.Array, Mains: c.Mains, SampleRate: c.SampleRate, Coverage: c.Coverage, Path: c.Path,
	}
}

func (h *header) config() Config {
	return Config{
		Channels: h.Channels, Names: h.Names, Origins: h.Origins, Job: h.Job, Horizon: h.Horizon, Delay: h.Delay, Textbook: h.Textbook, FixedScale: h.FixedScale,
		Array: h.Array, Mains: h.Mains, SampleRate: h.SampleRate, Coverage: h.Coverage, Path: h.Path,
	}
}

// Save writes a checkpoint: the configuration, random features, calibration, delay lines and models.
// [Load] reads it on any backend.
//
// Other calls wait only while the state is copied, and not for w. What w has yet to take is held in memory.
// The checkpoint has no row that is stepped after w's first write.
func (b *Bank) Save(w io.Writer) error { return b.saveBehind(w, b.encode) }

// SaveFile writes a checkpoint to a file. Whatever happens, the file holds either its old content or the
// whole checkpoint. It is refused while a run is using the file, which would save over it.
func (b *Bank) SaveFile(path string) error { return b.saveFile(path, b.Save) }

func (b *Bank) encode(w io.Writer) error {
	h := b.config.header()
	h.Channels, h.Names, h.Samples, h.Filters = b.config.Channels, b.config.Names, b.samples, b.wirings
	h.Origins = b.config.Origins
	h.Backend = b.before
	out, err := startCheckpoint(w, h, b.drawnDesigns())
	if err != nil {
		return err
	}
	whole := stage.Part{Channels: backend.Consecutive(0, b.config.Channels), Filters: b.filters.All()}
	if err := b.saveStages(out, whole, func(index int) int { return index }); err != nil {
		return err
	}
	return endCheckpoint(out)
}

// saveStages writes each stage's records of a part. number gives a channel's or filter's index in the checkpoint.
func (b *Bank) saveStages(out *records.Writer, part stage.Part, number func(index int) int) error {
	for _, s := range b.stages {
		begin := func(key stage.Key) {
			key.Index = number(key.Index)
			beginRecord(out, s.name, key)
		}
		if err := s.Save(&stage.Writer{Writer: out, Begin: begin}, part); err != nil {
			return err
		}
	}
	return nil
}

func beginRecord(out *records.Writer, name string, key stage.Key) {
	out.Text(name)
	out.Int(int64(key.Scope))
	out.Int(int64(key.Index))
	out.Int(int64(key.Piece))
}

// endCheckpoint writes the last record, which names no stage.
func endCheckpoint(out *records.Writer) error {
	out.Text("")
	out.End()
	return out.Flush()
}

// startCheckpoint writes all that comes before the stages' records. The designs are in the order of their first use.
func startCheckpoint(w io.Writer, h header, designs []drawnDesign) (*records.Writer, error) {
	for _, d := range designs {
		h.Designs, h.Candidates = append(h.Designs, d.Settings), append(h.Candidates, d.choices())
	}
	h.Origins = storedOrigins(h.Origins)
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)); err != nil {
		return nil, err
	}
	out := records.NewWriter(w)
	out.Bytes(text)
	out.End()
	for _, d := range designs {
		for _, features := range d.maps {
			out.Floats(features.Freq...)
			out.Floats(features.Phase...)
			out.End()
		}
	}
	return out, nil
}

func (b *Bank) drawnDesigns() []drawnDesign {
	drawn := make([]drawnDesign, len(b.designs))
	for k, d := range b.designs {
		drawn[k].design = d
		for i := range d.candidates {
			drawn[k].maps = append(drawn[k].maps, b.features(&d.candidates[i]))
		}
	}
	return drawn
}
