package command

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// Export writes the models in a checkpoint as JSON. stdout is what "-" stands for.
func Export(checkpoint, output string, stdout io.Writer, console *Console) error {
	return fromCheckpoints([]string{checkpoint}, output, stdout, console, func(w io.Writer, files []io.Reader) error {
		b, err := bank.Load(files[0], bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.CPU}})
		if err != nil {
			return fmt.Errorf("%s: %w", checkpoint, err)
		}
		defer b.Close()
		return b.Export(w)
	})
}

// Merge writes one checkpoint that holds the filters of several.
func Merge(checkpoints []string, output string, stdout io.Writer, console *Console) error {
	if output != standardStream {
		// A run that resumes from the output must not save over it afterwards.
		unlock, err := atomicfile.Lock(output)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return fromCheckpoints(checkpoints, output, stdout, console, func(w io.Writer, files []io.Reader) error { return bank.Merge(w, files...) })
}

// fromCheckpoints has write make a file, which appears whole or not at all.
func fromCheckpoints(paths []string, output string, stdout io.Writer, console *Console, write func(io.Writer, []io.Reader) error) error {
	console.YieldOutput(output)
	if err := (atomicfile.Plan{Inputs: paths, Output: output, Stdout: stdout}).Check(); err != nil {
		return err
	}
	var files []io.Reader
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		files = append(files, bufio.NewReader(file))
	}
	if err := writeWhole(output, stdout, func(w io.Writer) error { return write(w, files) }); err != nil {
		return err
	}
	return console.Result(written{paths, output})
}

func writeWhole(path string, stdout io.Writer, write func(io.Writer) error) error {
	if path == standardStream {
		return write(stdout)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}

// written is the result of Export and Merge.
type written struct {
	Inputs []string `json:"inputs"`
	Output string   `json:"output"`
}

func (w written) String() string {
	return fmt.Sprintf("Wrote %s from %s.\n", phrase.Path(w.Output, "standard output"), phrase.Count(len(w.Inputs), "checkpoint"))
}
