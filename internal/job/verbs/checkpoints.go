package verbs

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/rffbank/rffbank/bank"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/internal/job/request"
	"github.com/rffbank/rffbank/internal/text/phrase"
)

// export writes the models in a checkpoint as JSON.
func export(r request.Request) (fmt.Stringer, error) {
	return fromCheckpoints(r, func(w io.Writer, files []io.Reader) error {
		b, err := bank.Load(files[0], bank.LoadOptions{Runtime: bank.Runtime{Backend: bank.CPU}})
		if err != nil {
			return fmt.Errorf("%s: %w", r.Checkpoints[0], err)
		}
		defer b.Close()
		return b.Export(w)
	})
}

// merge writes one checkpoint that holds the filters of several.
func merge(r request.Request) (fmt.Stringer, error) {
	if r.Output != standardStream {
		// A run that resumes from the output must not save over it afterwards.
		unlock, err := atomicfile.Lock(r.Output)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	return fromCheckpoints(r, func(w io.Writer, files []io.Reader) error { return bank.Merge(w, files...) })
}

// fromCheckpoints has write make a file, which appears whole or not at all.
func fromCheckpoints(r request.Request, write func(io.Writer, []io.Reader) error) (fmt.Stringer, error) {
	if err := (atomicfile.Plan{Inputs: r.Checkpoints, Output: r.Output, Stdout: r.Write.Stdout}).Check(); err != nil {
		return nil, err
	}
	var files []io.Reader
	for _, path := range r.Checkpoints {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		files = append(files, bufio.NewReader(file))
	}
	if err := writeWhole(r.Options, func(w io.Writer) error { return write(w, files) }); err != nil {
		return nil, err
	}
	return written{r.Checkpoints, r.Output}, nil
}

func writeWhole(o job.Options, write func(io.Writer) error) error {
	if o.Output == standardStream {
		return write(o.Write.Stdout)
	}
	return o.Read.Arrays.WriteWhole(o.Output, write)
}

// written is the result of export and merge.
type written struct {
	Inputs []string `json:"inputs"`
	Output string   `json:"output"`
}

func (w written) String() string {
	return fmt.Sprintf("Wrote %s from %s.\n", phrase.Path(w.Output, "standard output"), phrase.Count(len(w.Inputs), "checkpoint"))
}
