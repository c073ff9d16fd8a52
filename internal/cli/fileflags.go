package cli

import "github.com/rffbank/rffbank/recording"

// inputFlags say what to read, and how.
type inputFlags struct {
	In string `arg:"" name:"in" help:"The input: .npy, .wav, .edf, .bdf, .vhdr, .parquet, .csv, .tsv, .txt, .dat, .libsvm, raw samples, or - for standard input."`

	Format       string  `group:"read" placeholder:"EXT" help:"The input's format, in place of its extension. Standard input is f32 unless told."`
	Width        int     `group:"read" placeholder:"N" help:"The channels of raw samples, or the features of LIBSVM."`
	SampleType   string  `group:"read" placeholder:"TYPE" help:"Says that the input is raw samples of this type, such as int16."`
	WholeRows    bool    `group:"read" help:"Read raw samples that end within a row."`
	Transpose    bool    `group:"read" help:"Read an .npy array that is channels × samples."`
	SampleRate   float64 `group:"read" placeholder:"HZ" help:"Samples a second, in place of the file's own."`
	Encoding     string  `group:"read" placeholder:"NAME" help:"Of a table that is not UTF-8, such as windows-1252."`
	Delimiter    string  `group:"read" placeholder:"WORD" help:"Of text: comma, semicolon, tab, pipe or space."`
	Decimal      string  `group:"read" placeholder:"WORD" help:"Of text: point or comma."`
	Header       string  `group:"read" placeholder:"WORD" help:"Whether text has a row of names: yes or no."`
	SkipLines    int     `group:"read" placeholder:"N" help:"Lines of text to drop from the top."`
	EmptyRows    string  `group:"read" placeholder:"WORD" help:"What an empty row is: gap or skip."`
	TimeColumn   list    `group:"read" placeholder:"COL" help:"The column of times: a name, a position from 0, or none."`
	SeriesColumn list    `group:"read" placeholder:"COL" help:"The columns that name the series of a long table, or none."`
	ValueColumn  string  `group:"read" placeholder:"COL" help:"The column of values in a long table."`
}

func (f *inputFlags) read(s *session) recording.Options {
	return recording.Options{
		Format: recording.Format(f.Format), Width: f.Width, Rate: f.SampleRate, Stdin: s.stdin, Arrays: s.arrays,
		SampleType: f.SampleType, WholeRows: f.WholeRows, Transpose: f.Transpose,
		Table: recording.TableOptions{
			Encoding: f.Encoding, Delimiter: f.Delimiter, Decimal: f.Decimal, Header: f.Header, SkipLines: f.SkipLines,
			EmptyRows: f.EmptyRows, Time: string(f.TimeColumn), Series: string(f.SeriesColumn), Value: f.ValueColumn,
		},
	}
}

// channelFlags choose among the input's channels.
type channelFlags struct {
	Channels list `placeholder:"CH" help:"The channels to work on: names, indices from 0 and ranges, such as 0-6,Fp1."`
}

// outputFlags say what to write.
type outputFlags struct {
	Output       string `short:"o" required:"" placeholder:"OUT" help:"The output, whose extension picks its format, or - for standard output."`
	OutputFormat string `placeholder:"EXT" help:"The output's format, in place of its extension. Standard output is f32 unless told."`
}

func (f *outputFlags) write(s *session) recording.WriteOptions {
	return recording.WriteOptions{Format: recording.Format(f.OutputFormat), Stdout: s.stdout}
}
