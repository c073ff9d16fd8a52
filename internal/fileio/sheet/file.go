package sheet

import (
	"path/filepath"
	"strings"

	"github.com/rffbank/rffbank/internal/fileio/memory"
)

// File is a table, such as an event list, that appears whole at Commit.
type File struct {
	file  memory.File
	table *Writer
}

// Create starts a list with its header. It is tab-separated if path ends in .tsv, and otherwise CSV.
func Create(files *memory.Arrays, path string, header ...string) (*File, error) {
	file, err := files.Create(path)
	if err != nil {
		return nil, err
	}
	delimiter := ','
	if strings.EqualFold(filepath.Ext(path), ".tsv") {
		delimiter = '\t'
	}
	l := &File{file: file, table: NewWriter(file, delimiter)}
	return l, l.Write(header...)
}

// Write adds a row. Numbers, negative ones too, stay numbers.
func (l *File) Write(cells ...string) error { return l.table.WriteText(cells) }

// Commit gives the list its name.
func (l *File) Commit() error {
	if err := l.table.Flush(); err != nil {
		return err
	}
	return l.file.Commit()
}

// Spare is atomicfile.File.Spare.
func (l *File) Spare() { l.file.Spare() }

// Abort discards the list. After Commit it does nothing, so it can be deferred.
func (l *File) Abort() { l.file.Abort() }
