// Package memory describes arrays that stand in for a job's files. Their memory is another language's, and only lent.
package memory

import (
	"errors"
	"maps"
	"slices"
	"sync"
)

// InputPath is the path that stands for the input array.
const InputPath = "x"

// Arrays are one job's input and outputs. A nil *Arrays stands in for no file.
type Arrays struct {
	Input Input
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
	// Auxiliary lists those that are not the recording's data, and Bad those that are marked as bad.
	Auxiliary []int `json:"auxiliary"`
	Bad       []int `json:"bad"`
	// Breaks lists the rows that do not follow on from the row before.
	Breaks []int64 `json:"breaks"`
	// Words has the distinct words of each column of text, whose samples are indices into them. Any other value is no word.
	Words map[int][]string `json:"words"`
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
}

// IsInput reports whether a path stands for the input array.
func (a *Arrays) IsInput(path string) bool { return a != nil && path == InputPath }

// IsOutput reports whether a path stands for an output array.
func (a *Arrays) IsOutput(path string) bool { return a != nil && a.Outputs[path] != nil }

// Paths lists the paths that stand for arrays.
func (a *Arrays) Paths() []string {
	if a == nil {
		return nil
	}
	return append(slices.Collect(maps.Keys(a.Outputs)), InputPath)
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
