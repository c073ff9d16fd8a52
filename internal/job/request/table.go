package request

import (
	"encoding"
	"slices"
	"strings"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/setting"
	"github.com/rffbank/rffbank/internal/text/message"
)

const demoReport = "rffbank-demo.html"

var (
	writeGroup  = Group{"write", "The output:"}
	jobGroup    = Group{"job", "The job:"}
	errorGroup  = Group{"errors", "The errors to expect (each file is shaped like the output):"}
	filterGroup = Group{"filter", "The filters (sizes are in deviations of a channel; tune holds fixed what is given):"}
	stateGroup  = Group{"state", "Checkpoints:"}
	runGroup    = Group{"run", "Where and how it runs:"}
	tableGroup  = Group{"table", "Times and series (worked out from the input unless told):"}
	readGroup   = Group{"read", "Reading a file (worked out from it unless told):"}
)

// The verbs that have filters, and those that read a recording.
const (
	filtering = Demo | Jobs | Tunes
	reading   = Jobs | Tunes | Info | Convert
)

// A row declares one setting: its name, its value, the verbs that take it, and its help.
type row struct {
	name  message.Field
	value Value
	verbs Verb
	help  string
}

// settings returns those of the request's verb, each bound to its field. After a change here, run make generate.
func (r *Request) settings() []Setting {
	var all []Setting
	add := func(group Group, rows []row) {
		for _, s := range rows {
			all = append(all, Setting{s.name, s.value, s.verbs, s.help, group})
		}
	}
	add(writeGroup, []row{
		{"output", path("OUT", &r.Output).required(All), Jobs | Convert, "The output, whose extension picks its format, or - for standard output."},
		{"output", path("FILE.json", &r.Output).required(All), Tunes | Export, "The file to write, or - for standard output."},
		{"output", path("FILE", &r.Output).required(All), Merge, "The checkpoint to write."},
		{"output-format", word("EXT", &r.Write.Format), Jobs | Convert, "The output's format, in place of its extension. Standard output is f32 unless told."},
	})
	add(jobGroup, []row{
		{"channels", list("CH", &r.Channels), Jobs | Tunes | Convert, "The channels to work on: names, indices from 0 and ranges, such as 0-6,Fp1."},

		{"horizon", whole("H", &r.Horizon, 1), Predict | TunePredict, "Predict each sample from those at least H rows earlier (1)."},
		{"ahead", whole("N", &r.Ahead, 1), Predict, "Write only a forecast of the N rows that follow the input's end."},

		{"array", toggle(&r.Array), Clean, "Also judge and repair each channel from the others: pops, long gaps, clipping, noise and dead channels."},
		{"events", extra("FILE", &r.Events), Clean, "List each changed sample as CSV, or with --array each stretch of damage."},

		{"ref", list("CH", &r.Inputs).required(TuneCancel), Cancel | TuneCancel, "The reference channels, which hold the interference."},
		{"array", toggle(&r.Array), Cancel, "Take the reference from the channels: what they all share, or with --ref the source of its events as they all see it."},
		{"mains", positive("HZ", &r.Mains).once(), Cancel, "Remove hum of this frequency, and its harmonics. It needs no --ref."},

		{"input", list("CH", &r.Inputs).required(All), Identify | TuneIdentify, "The channels that go into the system."},
		{"target", list("CH", &r.Targets).required(Tunes), Identify | TuneIdentify, "The channels that come out of it. With --freeze the input need not have them."},
		{"delay", wholeOrZero("D", &r.Delay), Identify | TuneIdentify, "Estimate the target of D rows earlier, as an equaliser must (0)."},

		{"label", list("CH", &r.Targets).required(Tunes), Classify | TuneClassify,
			"The columns of labels, numbers or text. The others are features. With --freeze the input need not have them."},
		{"classes", words("A,B", &r.Classes), Classify | TuneClassify, "The two classes, for an input that shows only one (the input's, in rising order)."},
		{"scores", toggle(&r.Scores), Classify, "Write scores in place of labels: above 0 is the second class."},

		{"live", toggle(&r.Live), Clean, "Judge each sample without the 8 rows that follow it, as on a pipe."},
		{"offline", toggle(&r.Offline), Clean | Cancel | Identify, "Use the whole recording for every row, in several passes. It cannot read a pipe."},
		{"report", extra("FILE.html", &r.Report), Jobs, "Write a page with each channel's score, traces and spectra, or each label's confusion table."},
		{"report", path("FILE.html", &r.Report), Demo, "Where to write the report (" + demoReport + "). The array's goes beside it."},

		{"rows", whole("N", &r.Rows, 1), Tunes, "Tune on this many of the first rows (20,000, or down to 2000 if there are hundreds of channels)."},
		{"effort", positive("X", &r.Effort), Tunes, "Multiplies the most work that the search may do, from 0.01 to 1000 (1)."},
	})
	add(errorGroup, []row{
		{"coverage", positive("P", &r.Coverage), Predict | Identify, "The share of the samples that --lower and --upper are to hold, such as 0.99."},
		{"lower", extra("FILE", &r.Lower), Predict | Identify, "Write the band's lower bound."},
		{"upper", extra("FILE", &r.Upper), Predict | Identify, "Write its upper bound."},
		{"deviations", extra("FILE", &r.Deviations), Predict | Identify, "Write the running deviation of each prediction's error."},
		{"z-scores", extra("FILE", &r.ZScores), Predict | Identify, "Write each sample less its prediction, in those deviations."},
	})
	settingsFile := path("FILE", &r.SettingsFile)
	settingsFile.Python = "Path | Mapping[str, Any]"
	add(filterGroup, []row{{"settings", settingsFile, Jobs, "Each channel's settings, as tune wrote them. Those below override them."}})
	add(filterGroup, filterRows(&r.Settings))
	add(filterGroup, []row{
		{"no-repair", toggle(&r.noRepair), filtering, "Take no sample for an impulse."},
		{"seed", wholeOrZero("N", &r.Seed), filtering, "Picks the random features (0)."},
		{"calibrate", wholeOrOff("N", &r.Calibrate), filtering, "Rows to take each channel's units from (1000). With 0 no output waits for them."},
		{"fixed-scale", toggle(&r.FixedScale), filtering, "Keep those units even if a channel's level or gain moves far."},
		{"textbook", toggle(&r.Textbook), filtering, "The filter as published: no calibration, linear terms, repair or ridge, and a bandwidth of 1."},
	})
	add(stateGroup, []row{
		{"state", path("FILE", &r.State), Jobs, "Resume from this checkpoint if it exists, and save to it at the end."},
		{"save-state", path("FILE", &r.SaveState), Jobs, "Save here instead, and leave the --state file as it is."},
		{"save-every", duration(&r.SaveEvery), Jobs, "Also save this often while running, such as 30s or 5m."},
		{"add-new", toggle(&r.AddNew), Jobs, "Start a filter for each series or channel that the --state checkpoint lacks."},
		{"freeze", toggle(&r.Freeze), Jobs, "Use the --state checkpoint without learning, and leave it as it is."},
		{"same-units", toggle(&r.SameUnits), Jobs, "Let --freeze take samples over 100 times larger or smaller than it learned from."},
	})
	add(runGroup, []row{
		{"backend", choice(&r.Runtime.Backend, bank.Auto, bank.CPU, bank.GPU, bank.Reference), filtering, "auto (the GPU if it can, else the CPU), cpu, gpu or reference."},
		{"threads", whole("N", &r.Runtime.Threads, 1), filtering, "Threads that filter (one a core)."},
		{"instruction-set", word("NAME", &r.Runtime.InstructionSet), filtering, "avx512, avx2, neon or portable (the best that the processor has)."},
		{"devices", indices(&r.Runtime.Devices), filtering, "The GPUs to use, such as 0,1 (all)."},
		{"block", whole("N", &r.Block, 1), Demo | Jobs, "Rows filtered at a time (512, or fewer if very wide). The output does not depend on it."},
	})
	read, table := &r.Read, &r.Read.Table
	add(tableGroup, []row{
		{"sample-rate", number("HZ", &read.Rate, 0, "a positive number of samples a second"), reading, "Samples a second, in place of the input's own."},
		{"time-column", list("COL", &table.Time), reading, "The column of times: a name, a position from 0, or none."},
		{"series-column", list("COL", &table.Series), reading, "The columns that name the series of a long table, or none."},
		{"value-column", list("COL", &table.Value), reading, "The column of values in a long table."},
		{"date-order", word("ORDER", &table.DateOrder), reading, "dmy or mdy, for dates such as 01/02/2024 that fit both."},
		{"ignore-times", toggle(&table.IgnoreTimes), reading, "Take rows as they come, and do not place them by their times."},
	})
	add(readGroup, []row{
		{"format", word("EXT", &read.Format), reading, "The input's format, in place of its extension. Standard input is f32 unless told."},
		{"width", whole("N", &read.Width, 0), reading, "The channels of raw samples, or the features of LIBSVM."},
		{"sample-type", word("TYPE", &read.SampleType), reading, "Says that the input is raw samples of this type, such as int16."},
		{"whole-rows", toggle(&read.WholeRows), reading, "Read raw samples that end within a row."},
		{"transpose", toggle(&read.Transpose), reading, "Read an .npy array that is channels × samples."},
		{"encoding", word("NAME", &table.Encoding), reading, "Of a table that is not UTF-8, such as windows-1252."},
		{"delimiter", word("WORD", &table.Delimiter), reading, "Of text: comma, semicolon, tab, pipe or space."},
		{"decimal", word("WORD", &table.Decimal), reading, "Of text: point or comma."},
		{"header", word("WORD", &table.Header), reading, "Whether text has a row of names: yes or no."},
		{"skip-lines", whole("N", &table.SkipLines, 0), reading, "Lines of text to drop from the top."},
		{"empty-rows", word("WORD", &table.EmptyRows), reading, "What an empty row is: gap or skip."},
	})
	return slices.DeleteFunc(all, func(s Setting) bool { return !s.Verbs.Is(r.Verb) })
}

// filterRows are the settings that the tags of bank.Settings declare.
func filterRows(all *bank.Settings) (rows []row) {
	for _, s := range setting.TableOf[bank.Settings]() {
		r := row{name: message.FieldOf(s.Name), verbs: filtering, help: s.Tag.Get("help")}
		switch field := s.In(all).Addr().Interface().(type) {
		case *bank.Algorithm:
			r.value, r.help = choice(field, bank.Algorithms()...), r.help+" "+listAlgorithms()
		case encoding.TextUnmarshaler:
			r.value = periods(s.Tag.Get("placeholder"), field)
		case *bool:
			r.value = toggle(field)
		case *int:
			r.value = whole("N", field, 1)
		case *float64:
			// --no-repair turns the threshold off, since a threshold of 0 would read as "repair everything".
			if r.value = positive("X", field); s.MayBeOff && field != &all.Threshold {
				r.value = positiveOrOff("X", field)
			}
		default:
			continue // The seed has a row of its own, since zero is a seed too.
		}
		rows = append(rows, r)
	}
	return rows
}

func listAlgorithms() string {
	var names []string
	for _, a := range bank.Algorithms() {
		names = append(names, string(a))
	}
	return names[0] + " (the default), " + strings.Join(names[1:], ", ") + "."
}
