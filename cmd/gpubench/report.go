package main

import (
	"bytes"
	"errors"
	"os"

	"github.com/rffbank/rffbank/cmd/gpubench/internal/bench"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
)

// reportCommand is for check.sh, which can count on no other tool to read JSON.
type reportCommand struct {
	Parts string `arg:"" type:"existingdir" help:"The folder with the output of each step."`
	Save  string `required:"" placeholder:"FILE" help:"Where to write the JSON."`
}

func (c *reportCommand) Run(s *session) error {
	check, err := bench.ReadCheck(os.DirFS(c.Parts))
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := writeJSON(&text, check); err != nil {
		return err
	}
	return errors.Join(atomicfile.WriteFile(c.Save, text.Bytes()), s.print(check), check.Err())
}
