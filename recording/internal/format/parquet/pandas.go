package parquet

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/rffbank/rffbank/recording/internal/format"
)

// These keys of a file's metadata hold what Parquet has no place for: the index, time zones and durations.
const (
	pandasKey = "pandas"
	arrowKey  = "ARROW:schema"
)

// pandasMetadata is laid out in "Storing pandas DataFrame objects in Apache Parquet format", in pandas' manual.
type pandasMetadata struct {
	// Index has the names of fields, or a description of a range of row numbers.
	Index   []json.RawMessage `json:"index_columns"`
	Columns []pandasColumn    `json:"columns"`
	// Labels says what the names of the columns stand for, such as numbers or several levels.
	Labels json.RawMessage `json:"column_indexes,omitempty"`

	byField map[string]pandasColumn
}

// pandasRange is an index of evenly spaced whole numbers, which is stored in no column.
type pandasRange struct {
	Kind  string          `json:"kind"`
	Name  json.RawMessage `json:"name"`
	Start int64           `json:"start"`
	Stop  int64           `json:"stop"`
	Step  int64           `json:"step"`
}

type pandasColumn struct {
	Name       json.RawMessage `json:"name"`
	Field      string          `json:"field_name"`
	PandasType string          `json:"pandas_type"`
	NumPyType  string          `json:"numpy_type"`
	Metadata   json.RawMessage `json:"metadata"`
}

// readPandasMetadata returns none for a file from another program.
func readPandasMetadata(f *parquet.File) (m pandasMetadata) {
	text, _ := f.Lookup(pandasKey)
	if json.Unmarshal([]byte(text), &m) != nil {
		return pandasMetadata{}
	}
	m.byField = map[string]pandasColumn{}
	for _, c := range m.Columns {
		m.byField[c.Field] = c
	}
	return m
}

func isField(entry json.RawMessage, field string) bool {
	var name string
	return json.Unmarshal(entry, &name) == nil && name == field
}

// describe names a column, gives a duration its unit, and reports whether the column is an index.
func (m pandasMetadata) describe(c *column) (isIndex bool) {
	if !strings.HasPrefix(c.field, "__index_level_") {
		c.name = c.field
	}
	if unit, ok := strings.CutPrefix(m.byField[c.field].NumPyType, "timedelta64["); ok && c.unit == "" {
		c.unit = strings.TrimSuffix(unit, "]")
	}
	return slices.ContainsFunc(m.Index, func(entry json.RawMessage) bool { return isField(entry, c.field) })
}

// only returns the metadata of the fields that are carried over, or "" if there is none. keepsType has each of them.
func (m pandasMetadata) only(keepsType map[string]bool, out *format.Output) (string, error) {
	kept := pandasMetadata{Index: []json.RawMessage{}, Columns: []pandasColumn{}}
	if !out.Foreign {
		kept.Labels = m.Labels
	}
	for _, c := range m.Columns {
		keeps, carried := keepsType[c.Field]
		if !keeps {
			c.PandasType, c.NumPyType, c.Metadata = "object", "object", nil
		}
		if carried {
			kept.Columns = append(kept.Columns, c)
		}
	}
	for _, entry := range m.Index {
		if slices.ContainsFunc(kept.Columns, func(c pandasColumn) bool { return isField(entry, c.Field) }) {
			kept.Index = append(kept.Index, entry)
		}
		// pandas ignores a range whose length is not the table's.
		if r := (pandasRange{}); json.Unmarshal(entry, &r) == nil && r.Kind == "range" && !out.Selected.Long {
			if out.Ahead {
				r.Start += r.Step * out.Source.Info.Rows
				r.Stop = r.Start + r.Step*out.Selected.Rows
			}
			entry, _ = json.Marshal(r) // It has just been read.
			kept.Index = append(kept.Index, entry)
		}
	}
	if m.Columns == nil {
		return "", nil
	}
	text, err := json.Marshal(kept)
	return string(text), err
}
