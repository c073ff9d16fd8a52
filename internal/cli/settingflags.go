package cli

import (
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/job/setting"
)

// describeSettings completes the flags that bank.Settings declares.
func describeSettings(k *kong.Kong) error {
	table := setting.TableOf[bank.Settings]()
	return kong.Visit(k.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			describeSetting(flag, table)
		}
		return next(nil)
	})
}

// describeSetting gives a flag, if it is a setting, the parser and placeholder of its kind.
func describeSetting(flag *kong.Flag, table setting.Table[bank.Settings]) {
	repair := flag.Name == "threshold" || flag.Name == "no-repair"
	if repair {
		flag.Xor = []string{"repair"}
	}
	i := slices.IndexFunc(table, func(s setting.Setting[bank.Settings]) bool { return setting.Flag(s.Name) == flag.Name })
	if i < 0 {
		return
	}
	switch s := table[i]; {
	case s.Type == reflect.TypeFor[bank.Algorithm]():
		flag.PlaceHolder, flag.Help = "NAME", s.Tag.Get("help")+" "+listAlgorithms()
	case s.Type.Kind() == reflect.Int:
		flag.PlaceHolder, flag.Mapper = "N", parseAs(new(count))
	case s.MayBeOff && !repair:
		flag.PlaceHolder, flag.Mapper = "X", parseAs(new(optional))
	case s.Type.Kind() == reflect.Float64:
		flag.PlaceHolder, flag.Mapper = "X", parseAs(new(positive))
	}
}

// parseAs reads a flag as one of the types in values.go.
func parseAs(value kong.MapperValue) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		err := value.Decode(ctx)
		target.Set(reflect.ValueOf(value).Elem().Convert(target.Type()))
		return err
	}
}

func listAlgorithms() string {
	var names []string
	for _, a := range bank.Algorithms() {
		names = append(names, string(a))
	}
	return names[0] + " (the default), " + strings.Join(names[1:], ", ") + "."
}
