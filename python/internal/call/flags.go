package call

import (
	"github.com/rffbank/rffbank/internal/job/request"
	"github.com/rffbank/rffbank/internal/text/message"
)

// Flag is one setting, as rffbank_flags describes it.
type Flag struct {
	Name  string `json:"name"`
	Takes string `json:"takes"`
	Group string `json:"group"`
	Help  string `json:"help"`
	// Key is its name in a Spec, and KeyHelp names the other settings in the same way.
	Key           string `json:"key"`
	KeyHelp       string `json:"key_help"`
	ConcernsFiles bool   `json:"concerns_files"`
}

// Flags lists the settings of each verb, such as "clean" or "tune clean".
func Flags() map[string][]Flag {
	flags := map[string][]Flag{}
	for _, s := range request.SettingsOf(request.All) {
		flag := Flag{string(s.Name), s.Takes, s.Group.Key, s.Help, s.Name.Key(), message.Keywords.Literal(s.Help), s.ConcernsFiles()}
		for _, verb := range s.Verbs.List() {
			flags[verb.String()] = append(flags[verb.String()], flag)
		}
	}
	return flags
}
