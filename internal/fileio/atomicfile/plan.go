package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Plan is the files of a run. An empty path is an option that was not given.
type Plan struct {
	// Inputs and Output may be "-". The Others are outputs too, and may not.
	Inputs []string
	Output string
	Others []string
	// Stdin and Stdout are what "-" stands for. Nil is the process's own.
	Stdin  io.Reader
	Stdout io.Writer
	// NotFiles lists the paths that stand for something else, such as arrays in memory. They are not checked.
	NotFiles []string
}

// Check refuses outputs that would overwrite an input or one another, or that cannot be written.
func (p Plan) Check() error {
	if slices.Contains(p.Others, "-") {
		return errors.New(`only -o can be "-"; give the other outputs file names`)
	}
	isNoFile := func(path string) bool { return slices.Contains(p.NotFiles, path) }
	p.Inputs = slices.DeleteFunc(slices.Clone(p.Inputs), isNoFile)
	outputs := slices.DeleteFunc(append([]string{p.Output}, p.Others...), isNoFile)
	if err := CheckDistinct(p.Inputs, outputs); err != nil {
		return err
	}
	if err := p.checkRedirections(outputs); err != nil {
		return err
	}
	for _, path := range outputs {
		if path == "" || path == "-" {
			continue
		}
		trial, err := Create(path)
		if err != nil {
			return err
		}
		trial.Abort()
	}
	return nil
}

// checkRedirections finds the files that a shell has put behind "-", as in `- -o a.csv < a.csv`.
func (p Plan) checkRedirections(outputs []string) error {
	var in, out fs.FileInfo
	if slices.Contains(p.Inputs, "-") {
		file, _ := cmp.Or[io.Reader](p.Stdin, os.Stdin).(*os.File)
		in = regularFile(file)
	}
	if p.Output == "-" {
		file, _ := cmp.Or[io.Writer](p.Stdout, os.Stdout).(*os.File)
		out = regularFile(file)
	}
	if os.SameFile(in, out) {
		return errors.New("standard output would overwrite the input; redirect it to another file")
	}
	if path := pathOf(in, outputs); path != "" {
		return fmt.Errorf("the output %s would overwrite the input, which is standard input; choose another name", path)
	}
	if path := pathOf(out, slices.Concat(p.Inputs, p.Others)); path != "" {
		return fmt.Errorf("standard output would overwrite %s; redirect it to another file", path)
	}
	return nil
}

// regularFile describes the file behind a stream, or returns nil if there is none.
func regularFile(file *os.File) fs.FileInfo {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

// pathOf returns the path that is the file, or "".
func pathOf(file fs.FileInfo, paths []string) string {
	for _, path := range paths {
		if other, err := os.Stat(path); err == nil && path != "-" && os.SameFile(file, other) {
			return path
		}
	}
	return ""
}
