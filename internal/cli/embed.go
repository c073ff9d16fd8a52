package cli

import (
	"context"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/internal/command"
	"github.com/rffbank/rffbank/internal/fileio/memory"
)

// Embedded is the command within another program. It has no standard streams.
type Embedded struct {
	Arrays   *memory.Arrays
	Listener command.Listener
	// Runner is given a job once its flags are read.
	Runner Runner
}

// Do carries out a command line.
func (e Embedded) Do(ctx context.Context, args []string) error {
	var printed strings.Builder // by --help, or to "-"
	chosen, err := newParser(grammarFor(args), kong.Writers(&printed, &printed), kong.Exit(func(int) {})).Parse(args)
	if err != nil {
		return err
	}
	return chosen.Run(&session{
		ctx: ctx, stdin: strings.NewReader(""), stdout: &printed,
		console: &command.Console{Listener: e.Listener}, arrays: e.Arrays, run: e.Runner,
	})
}

// grammarFor returns commands with only the verb that a command line starts with. Building the flags of every verb
// would take longer than a small job does.
func grammarFor(args []string) any {
	for field := range reflect.TypeFor[commands]().Fields() {
		if _, isVerb := field.Tag.Lookup("cmd"); isVerb && len(args) > 0 && strings.EqualFold(field.Name, args[0]) {
			return reflect.New(reflect.StructOf([]reflect.StructField{{Name: field.Name, Type: field.Type, Tag: field.Tag}})).Interface()
		}
	}
	return &commands{}
}

// Flag describes one flag, for a program that offers it under another spelling.
type Flag struct {
	Name string `json:"name"`
	// Takes is what the help shows as its value, such as N, CH or FILE. It is empty for a switch.
	Takes string `json:"takes"`
	// Group is its key in flagGroups, or empty.
	Group string `json:"group"`
	Help  string `json:"help"`
}

// Flags lists the flags of each verb, such as "clean" or "tune clean".
func Flags() map[string][]Flag {
	verbs := map[string][]Flag{}
	for _, verb := range newParser(&commands{}).Model.Leaves(true) {
		for _, f := range verb.Flags {
			described := Flag{Name: f.Name, Help: f.Help}
			if f.Target.Kind() != reflect.Bool {
				described.Takes = f.FormatPlaceHolder()
			}
			if f.Group != nil {
				described.Group = f.Group.Key
			}
			verbs[verb.Path()] = append(verbs[verb.Path()], described)
		}
	}
	return verbs
}
