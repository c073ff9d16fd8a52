package request

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/internal/text/message"
)

// Printing says how the command is to print its result.
type Printing struct {
	JSON    bool             `help:"Print the result as one JSON object."`
	Quiet   bool             `short:"q" help:"Print only warnings and errors."`
	Version kong.VersionFlag `help:"Print the version."`
}

// ErrAnswered is the error of a command line that asked only for --help or --version, which has been printed.
var ErrAnswered = errors.New("the command line asks for no work")

// Parse reads a command line, without the program's name.
func Parse(args []string, version string, stdout io.Writer) (*Request, Printing, error) {
	var printing Printing
	answered := false
	parser := kong.Must(&printing, append(grammar(),
		kong.Name("rffbank"),
		kong.Description("A bank of robust nonlinear adaptive filters for many-channel signals. Try: rffbank demo"),
		kong.Vars{"version": "rffbank " + version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(stdout, stdout),
		kong.Exit(func(int) { answered = true }),
	)...)
	parsed, err := parser.Parse(args)
	if answered {
		err = ErrAnswered
	}
	if err != nil {
		return nil, printing, err
	}
	r, err := requestOf(parsed.Selected())
	return r, printing, err
}

func requestOf(command *kong.Node) (*Request, error) {
	verb, err := VerbNamed(command.Path())
	if err != nil {
		return nil, err
	}
	given := map[message.Field][]string{}
	for _, flag := range command.Flags {
		switch value := flag.Target.Interface().(type) {
		case bool:
			given[message.Field(flag.Name)] = []string{strconv.FormatBool(value)}
		case flagValues:
			given[message.Field(flag.Name)] = value.texts
		}
	}
	r, err := New(verb, given)
	if err != nil || verb == Demo {
		return r, err
	}
	switch argument := command.Positional[0].Target.Interface().(type) {
	case string:
		r.Input, r.Checkpoints = argument, []string{argument}
	case []string:
		r.Checkpoints = argument
	}
	return r, nil
}

// grammar returns a command for each verb. Kong reads its grammar from structs, so those are made from the table.
func grammar() (commands []kong.Option) {
	add := func(name, help string, fields []reflect.StructField) {
		commands = append(commands, kong.DynamicCommand(name, help, "", reflect.New(reflect.StructOf(fields)).Interface()))
	}
	var tunes []reflect.StructField
	for _, verb := range All.List() {
		if !verb.Is(Tunes) {
			add(verb.String(), verb.Help(), fieldsOf(verb))
			continue
		}
		tunes = appendField(tunes, reflect.StructOf(fieldsOf(verb)), `cmd:"" name:%q help:%q`, verb.Job(), verb.Help())
		if len(tunes) == len(Tunes.List()) {
			add("tune", "Find the best settings for each channel, for --settings.", tunes)
		}
	}
	groups := kong.Groups{}
	for _, s := range SettingsOf(All) {
		groups[s.Group.Key] = s.Group.Title
	}
	return append(commands, groups)
}

// fieldsOf declares a verb's argument and flags.
func fieldsOf(verb Verb) (fields []reflect.StructField) {
	const argument = `arg:"" name:%q help:%q`
	switch {
	case verb == Merge:
		fields = appendField(fields, reflect.TypeFor[[]string](), argument, "checkpoints", "Checkpoints of one job.")
	case verb == Export:
		fields = appendField(fields, reflect.TypeFor[string](), argument, "checkpoint", "A checkpoint of predict, identify or classify.")
	case verb.Is(reading):
		fields = appendField(fields, reflect.TypeFor[string](), argument, "in",
			"The input: .npy, .wav, .edf, .bdf, .vhdr, .parquet, .csv, .tsv, .txt, .dat, .libsvm, raw samples, or - for standard input.")
	}
	for _, s := range SettingsOf(verb) {
		kind, tag := reflect.TypeFor[flagValues](), "name:%q placeholder:%q group:%q help:%q"
		if s.Takes == "" {
			kind = reflect.TypeFor[bool]()
		}
		if s.IsRequired(verb) {
			tag += ` required:""`
		}
		if s.Name == "output" {
			tag += ` short:"o"`
		}
		fields = appendField(fields, kind, tag, string(s.Name), s.Takes, s.Group.Key, s.Help)
	}
	return fields
}

func appendField(fields []reflect.StructField, kind reflect.Type, tag string, args ...any) []reflect.StructField {
	name := fmt.Sprint("Field", len(fields))
	return append(fields, reflect.StructField{Name: name, Type: kind, Tag: reflect.StructTag(fmt.Sprintf(tag, args...))})
}

// flagValues has a text for each time that a flag was given.
type flagValues struct{ texts []string }

// Decode takes a negative number for a value and not for a flag, so that the error is about its range.
func (f *flagValues) Decode(ctx *kong.DecodeContext) (err error) {
	text := ctx.Scan.Peek().String()
	if _, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && strings.HasPrefix(text, "-") {
		ctx.Scan.Pop()
	} else {
		err = ctx.Scan.PopValueInto("string", &text)
	}
	f.texts = append(f.texts, text)
	return err
}
