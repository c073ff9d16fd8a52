package main

import (
	"fmt"
	"strings"

	"github.com/rffbank/rffbank/internal/engine/backend"
	"github.com/rffbank/rffbank/internal/engine/launch"
	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// registers returns the compiler's figures as a table in Markdown.
func registers(compiled map[sass.Key]*sass.Kernel) string {
	var b strings.Builder
	b.WriteString("| Kernel | Registers | Resident warps |\n|---|---|---|\n")
	for _, v := range launch.Variants() {
		w := workload{shape: backend.Shape{Cosines: v.Features, Taps: backend.OwnPast(min(v.Features, 8), 1), Horizon: 1}, variant: v}
		var used, warps []string
		for _, c := range []multiprocessor{ampere, hopper} {
			k := compiled[sass.Key{Arch: c.arch, Name: v.Name()}]
			used = append(used, fmt.Sprint(k.Registers))
			warps = append(warps, fmt.Sprint(w.residentWarps(c, k)))
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", v.Name(), strings.Join(used, " / "), strings.Join(warps, " / "))
	}
	return b.String()
}
