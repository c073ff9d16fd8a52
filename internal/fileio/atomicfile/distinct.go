package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// CheckDistinct refuses an output that is one of the inputs or another of the outputs, under any
// spelling or link. It skips empty paths (an option not given) and "-" (a standard stream).
func CheckDistinct(inputs, outputs []string) error {
	for i, out := range outputs {
		for _, in := range inputs {
			if sameFile(in, out) {
				return fmt.Errorf("the output %s would overwrite the input %s; choose another name", out, in)
			}
		}
		for _, other := range outputs[:i] {
			if sameFile(other, out) {
				return fmt.Errorf("the outputs %s and %s are the same file; give each its own name", other, out)
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	if a == "" || a == "-" || b == "" || b == "-" {
		return false
	}
	if bothExistAsOne(a, b) {
		return true
	}
	// Files yet to be made are the same if they will have one name in one directory.
	a, errA := followLinks(a)
	b, errB := followLinks(b)
	if errA != nil || errB != nil || !bothExistAsOne(filepath.Dir(a), filepath.Dir(b)) {
		return false
	}
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.EqualFold(filepath.Base(a), filepath.Base(b))
	}
	return filepath.Base(a) == filepath.Base(b)
}

func bothExistAsOne(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
