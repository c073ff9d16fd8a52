// Gen writes what follows from the table of settings: Python's signatures, and the manual's table of flags.
// Its argument is the repository's root.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
)

func main() {
	root := os.Args[1]
	err := errors.Join(writePython(filepath.Join(root, "python/rffbank/_functions.py")), writeManual(filepath.Join(root, "docs/reference.md")))
	if err != nil {
		log.Fatal(err)
	}
}
