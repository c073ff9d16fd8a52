package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/interrupt"
	"github.com/rffbank/rffbank/internal/text/message"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording"
)

// openToStep is open for a job that steps the input's own rows. Those are placed by their times, and a channel far
// from zero has an offset taken off. Both go on from the checkpoint.
func (s *Spec) openToStep(ctx context.Context) (*input, error) {
	in, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	saved, err := s.checkpoint().Read()
	// Looking at the first rows of a pipe may wait for ever.
	if err == nil {
		_, err = interrupt.Call(ctx, func() (*input, error) { return in, in.prepare(s, saved) })
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *input) prepare(s *Spec, saved *bank.Config) (err error) {
	if s.Job == Classify {
		err = in.allowForSortedClasses(saved, s.Freeze)
	} else {
		err = in.PlaceByTime(in.placing(s, saved))
	}
	if err != nil {
		return err
	}
	if in.centred = !in.config.Textbook && (saved == nil || !saved.Textbook); !in.centred {
		return nil
	}
	if in.Info().Live {
		in.centreSeries(s, saved)
	} else {
		in.centre(s, saved)
		err = in.assignRoles(s)
	}
	in.GuardDigits(in.passes)
	return err
}

// centre keeps the offsets of a checkpoint, and finds the others.
func (in *input) centre(s *Spec, saved *bank.Config) {
	earlier, channels := in.savedOrigins(saved), in.Info().Channels
	in.Centre(s.calibrationRows(), func(column int, _ string) *recording.Centred {
		if o := earlier[column]; o != nil && !in.isFirst && !unitsDiffer(o.Unit, channels[column].Unit) {
			return &recording.Centred{Offset: o.Offset, Counter: o.Counter}
		}
		return nil
	})
}

// centreSeries does so for a live table. It waits only for rows that calibrating does, and a checkpoint needs none.
func (in *input) centreSeries(s *Spec, saved *bank.Config) {
	if saved == nil {
		in.Centre(s.calibrationRows(), nil)
		return
	}
	earlier := map[string]*recording.Centred{}
	for channel, o := range saved.Origins {
		earlier[saved.Names[channel]] = &recording.Centred{Offset: o.Offset}
	}
	in.Centre(0, func(_ int, name string) *recording.Centred { return earlier[name] })
}

// passes reports whether a column is known to go through the job untouched.
func (in *input) passes(column int) bool {
	return column < len(in.config.Roles) && in.config.Roles[column].Passes()
}

// savedOrigins returns the origin of each of the input's channels in a checkpoint, or nil if that lacks it.
func (in *input) savedOrigins(saved *bank.Config) []*bank.Origin {
	origins := make([]*bank.Origin, in.width())
	if saved == nil {
		return origins
	}
	for column, channel := range savedChannels(in.config, saved) {
		if origins[column] = (&bank.Origin{}); saved.Origins != nil {
			origins[column] = &saved.Origins[channel]
		}
	}
	return origins
}

// savedChannels pairs the columns of an input with a checkpoint's channels, as far as it can. Resuming refuses what does not fit.
func savedChannels(want bank.Config, saved *bank.Config) map[int]int {
	channels, byName := map[int]int{}, map[string][]int{}
	for channel, name := range saved.Names {
		byName[name] = append(byName[name], channel)
	}
	inputs := saved.Filters[0].Inputs
	for column, name := range want.Names {
		if len(want.Filters) == 0 && len(inputs) == want.Channels {
			channels[column] = inputs[column]
		} else if found := byName[name]; len(found) > 0 {
			channels[column], byName[name] = found[0], found[1:]
		}
	}
	return channels
}

func (in *input) placing(s *Spec, saved *bank.Config) recording.Placing {
	config, marks := in.config, map[string]string{}
	if saved != nil {
		config = *saved
		for channel, o := range saved.Origins {
			marks[saved.Names[channel]] = o.Mark
		}
	}
	return recording.Placing{
		Cycle: cycleOf(&config), Brief: s.Job == Clean, Seasonal: s.Job == Predict, Paired: s.Inputs != "" || s.Array || config.Array,
		Earlier: func(name string) string { return marks[name] }, Ahead: s.Ahead > 0, Replay: s.Freeze, History: in.history,
	}
}

// cycleOf returns the fewest rows that hold a whole number of each of a bank's seasons, and of the cycles of its hum.
func cycleOf(c *bank.Config) int {
	// A hum's phase may be off by this share of a turn, which is less than the mains drift in a second.
	const longest, slack = 1 << 16, 1e-3
	seasons := c.Season
	if len(c.Filters) > 0 {
		seasons = cmp.Or(c.Filters[0].Season, seasons)
	}
	step := max(slices.Max(seasons[:]), 1)
	for rows := step; rows <= longest; rows += step {
		turns := float64(rows) * c.Mains / cmp.Or(c.SampleRate, 1)
		if math.Abs(turns-math.Round(turns)) <= slack && !slices.ContainsFunc(seasons[:], func(season int) bool { return season > 0 && rows%season != 0 }) {
			return rows
		}
	}
	return step
}

// allowForSortedClasses has a new bank forget nothing, if the rows of one class would otherwise push out all that the
// other taught it. A Forget that was given is obeyed.
func (in *input) allowForSortedClasses(saved *bank.Config, frozen bool) error {
	at := slices.IndexFunc(in.Info().Channels, func(c recording.Channel) bool { return c.Sorted })
	if at < 0 || frozen || in.config.Forget != 0 || in.config.Textbook {
		return nil
	}
	sorted := "the classes of " + phrase.Quote(in.Info().Channels[at].Name) + " come in long runs, as in a sorted file"
	switch forgets := []bank.Algorithm{"", bank.RFFCCG, bank.RFFCG, bank.Linear}; {
	case saved != nil && saved.Filters[0].Forget == 1:
	case saved == nil && slices.Contains(forgets, in.config.Algorithm):
		in.config.Forget, in.sorted = 1, sorted
	default:
		return message.Errorf("%s, and this model would keep only the last; shuffle the rows, or give --forget to learn them in this order", sorted)
	}
	return nil
}

var microSpellings = strings.NewReplacer("µ", "u", "μ", "u", " ", "")

// unitsDiffer is false unless both are known.
func unitsDiffer(a, b string) bool {
	return a != "" && b != "" && microSpellings.Replace(a) != microSpellings.Replace(b)
}

// adoptOrigins gives the bank the units and offsets of its input. A frozen one cannot learn another unit.
func (m *channelModel) adoptOrigins() error {
	r := m.runner
	if m.config.Origins == nil {
		m.config.Origins = make([]bank.Origin, m.config.Channels)
	}
	if err := m.checkSizes(); err != nil {
		return err
	}
	for column, c := range r.input.Info().Channels {
		o := &m.config.Origins[column]
		if r.spec.Freeze && unitsDiffer(o.Unit, c.Unit) {
			return r.spec.checkpoint().Refusal(fmt.Errorf("it learned %s in %s, and the input's unit is %s; a frozen model needs the unit that it learned in",
				phrase.Quote(c.Name), phrase.Quote(o.Unit), phrase.Quote(c.Unit)))
		}
		if o.Unit = cmp.Or(c.Unit, o.Unit); r.input.centred {
			o.Offset, o.Counter = c.Offset, c.Trigger && c.Offset != 0
		}
	}
	if r.input.sorted != "" {
		r.warn(r.spell("%s, so the model forgets nothing (--forget 1); the error reported is lower than it will be on shuffled rows", r.input.sorted))
	}
	m.TakeCentred(r.input.centred)
	return m.SetOrigins(m.config.Origins)
}

// offsets returns what is to be put back on each column of output, or nil if the bank does that itself.
func (m *channelModel) offsets() (offsets []float64) {
	for _, target := range m.targets {
		if m.runner.input.centred {
			offsets = append(offsets, m.config.Origins[target].Offset)
		}
	}
	return offsets
}

// mark tells the model where the rows that a writer has had leave each channel in time, for its next checkpoint.
func (r *Runner) mark(w *recording.Writer) error {
	marks := w.Marks()
	if m := r.channels(); m != nil {
		for column, c := range r.input.Info().Channels {
			m.config.Origins[column].Mark = marks[c.Name]
		}
		return m.SetOrigins(m.config.Origins)
	}
	fleet := r.model.(*seriesModel)
	for name, offset := range w.Offsets() {
		if err := fleet.SetOrigin(name, offset, marks[name]); err != nil {
			return err
		}
	}
	return nil
}
