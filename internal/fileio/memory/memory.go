// Package memory describes arrays that stand in for a job's files. Their memory is another language's, and only lent.
package memory

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
)

const (
	// InputPath is the path that stands for the input array.
	InputPath = "x"
	// OriginsPath is the output that gets a long frame's row for each row of results, as int32, unless those are its own rows.
	OriginsPath = "origins"
)

// Arrays are one job's input and outputs. A nil *Arrays stands in for no file.
type Arrays struct {
	Input Input
	// Lent has the bytes that each further path stands for: the cells of a Key, or the contents of a file.
	Lent map[string][]byte
	// Outputs has an empty Output under each path that stands for one.
	Outputs map[string]*Output
	// Resize is C's realloc. It returns memory of a size, which begins with the bytes of old.
	Resize func(old []byte, size int) ([]byte, error)

	mutex    sync.RWMutex
	returned bool
}

// Input is an array of samples × channels, in any layout.
type Input struct {
	// Data spans every sample. Sample (row, column) begins at First + row×RowStride + column×ColumnStride.
	Data         []byte `json:"-"`
	First        int    `json:"-"`
	RowStride    int    `json:"row_stride"`
	ColumnStride int    `json:"column_stride"`

	// Type is as NumPy spells it, such as "<f4".
	Type    string `json:"type"`
	Rows    int    `json:"rows"`
	Columns int    `json:"columns"`
	// Rate is samples a second, or 0 if not known.
	Rate float64 `json:"rate"`

	// Names and Units are nil, or have an element for each column.
	Names []string `json:"names"`
	Units []string `json:"units"`
	// Triggers lists the columns that are known to hold event codes.
	Triggers []int `json:"triggers"`
	// Auxiliary is nil if the columns' types are not known, or lists those that are not data. Bad lists those marked as bad.
	Auxiliary []int `json:"auxiliary"`
	Bad       []int `json:"bad"`
	// Breaks lists the rows that do not follow on from the row before.
	Breaks []int64 `json:"breaks"`
	// OwnRows is 0, or the rows that a job is to step. It only looks at the rest, with which the next piece starts.
	OwnRows int64 `json:"own_rows"`
	// Words has the distinct words of each column of text, whose samples are indices into them. Any other value is no word.
	Words map[int][]string `json:"words"`

	// IsTable is set if the columns may be times or name series, as a table's may.
	IsTable bool `json:"is_table"`
	// Keys has the levels of a frame's index, and those of its columns that Data cannot hold.
	Keys []Key `json:"keys"`
	// SpellsTimes has a wide frame's blocks carry the text of its times, which Output.Ahead needs.
	// SpellsRows has a long frame give each sample's row for its time, as in a list of events.
	SpellsTimes bool `json:"spells_times"`
	SpellsRows  bool `json:"spells_rows"`
}

// Key is a column of times, names or whole numbers, with 8 bytes for each row.
type Key struct {
	Name string `json:"name"`
	// Column is nil for a level of the index.
	Column *int `json:"column"`
	// Path stands for the cells, and Type is as NumPy spells it, such as "<M8[ns]".
	Path string `json:"path"`
	Type string `json:"type"`
	// Zone is empty, or a name such as Europe/Paris for dates that are in UTC.
	Zone string `json:"zone"`
	// Words is nil, or has the words into which the cells are indices.
	Words []string `json:"words"`
}

// Output is an array of samples × channels, stored row by row.
type Output struct {
	Data []byte `json:"-"`

	Type  string   `json:"type"`
	Rows  int64    `json:"rows"`
	Names []string `json:"names"`
	// Sources has the input's column that each column stands for. It is nil if they stand for none.
	Sources []int `json:"sources"`
	// Classes is nil, or has the labels of each column, whose samples are then indices into them.
	Classes [][]string `json:"classes"`
	// Rate is samples a second, or 0 if not known.
	Rate float64 `json:"rate"`

	// Time and Series list a frame's columns of those roles, counting the levels of its index first. A long frame has
	// Series. Its results are one column, for that of its values, and Names are those of its series.
	Time   []int `json:"time"`
	Series []int `json:"series"`
	// Ahead has the cells of each column of Time, for rows that follow the frame's end.
	Ahead map[int][]string `json:"ahead"`
}

// AddTime appends a cell to one of Ahead's columns.
func (o *Output) AddTime(column int, cell string) {
	if o.Ahead == nil {
		o.Ahead = map[int][]string{}
	}
	o.Ahead[column] = append(o.Ahead[column], cell)
}

// Fit gives an output's Data a size. Call it within Use.
func (a *Arrays) Fit(out *Output, size int) error {
	data, err := a.Resize(out.Data, size)
	if err == nil {
		out.Data = data
	}
	return err
}

// SetOrigins fills the output at OriginsPath, if there is one. Call it within Use.
func (a *Arrays) SetOrigins(rows []int32) error {
	out := a.Outputs[OriginsPath]
	if out == nil {
		return nil
	}
	if err := a.Fit(out, 4*len(rows)); err != nil {
		return err
	}
	out.Type, out.Rows = "<i4", int64(len(rows))
	_, err := binary.Encode(out.Data, binary.LittleEndian, rows)
	return err
}

// IsInput reports whether a path stands for the input array.
func (a *Arrays) IsInput(path string) bool { return a != nil && path == InputPath }

// IsLent reports whether a path stands for bytes that can only be read.
func (a *Arrays) IsLent(path string) bool { return a != nil && a.Lent[path] != nil }

// IsOutput reports whether a path stands for an output array.
func (a *Arrays) IsOutput(path string) bool { return a != nil && a.Outputs[path] != nil }

// Paths lists the paths that stand for arrays.
func (a *Arrays) Paths() []string {
	if a == nil {
		return nil
	}
	return slices.AppendSeq(slices.AppendSeq([]string{InputPath}, maps.Keys(a.Outputs)), maps.Keys(a.Lent))
}

// ErrNoRoom is within the error of a Resize that the system refused.
var ErrNoRoom = errors.New("there is not enough memory")

var errReturned = errors.New("the job was stopped")

// Use runs a function that touches the arrays' memory, unless that has been returned.
func (a *Arrays) Use(touch func() error) error {
	a.mutex.RLock()
	defer a.mutex.RUnlock()
	if a.returned {
		return errReturned
	}
	return touch()
}

// Return gives the memory back to its owner, once no Use is running. A job that goes on then fails, and so saves nothing.
func (a *Arrays) Return() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.returned = true
}
