package signalfile

import (
	"strings"

	"github.com/rffbank/rffbank/internal/atomicfile"
)

// protect puts an apostrophe before text that a spreadsheet would run as a formula. Text that already
// looks protected gets another, so that unprotect always returns the original.
func protect(text string) string {
	if isFormula(strings.TrimLeft(text, "'")) {
		return "'" + text
	}
	return text
}

func unprotect(cell string) string {
	if strings.HasPrefix(cell, "'") && isFormula(strings.TrimLeft(cell, "'")) {
		return cell[1:]
	}
	return cell
}

func isFormula(text string) bool {
	if len(text) < 2 || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return false
	}
	_, isNumber := parsePlain(text)
	return !isNumber
}

// List writes a table of text, such as an event list, whose cells stay text in a spreadsheet.
// It appears whole at Commit.
type List struct {
	file  *atomicfile.File
	table *tableWriter
}

// CreateList starts a list with its header. It is tab-separated if path ends in .tsv, and otherwise CSV.
func CreateList(path string, header ...string) (*List, error) {
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	format := CSV
	if named, _ := FormatOf(path, ""); named == TSV { // any other extension gets CSV
		format = TSV
	}
	l := &List{file: file, table: newTableWriter(file, format)}
	return l, l.Write(header...)
}

// Write adds a row. Numbers, negative ones too, stay numbers.
func (l *List) Write(cells ...string) error { return l.table.writeText(cells) }

// Commit gives the list its name.
func (l *List) Commit() error {
	if err := l.table.flush(); err != nil {
		return err
	}
	return l.file.Commit()
}

// Abort discards the list. After Commit it does nothing, so it can be deferred.
func (l *List) Abort() { l.file.Abort() }
