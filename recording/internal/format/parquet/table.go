package parquet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

const (
	// batchValues are gathered before the library gets them. The first batch also shows the type of the times.
	batchValues, leastBatchRows = 1 << 16, 32
	// pageBytes is the memory that all the columns share for their open pages.
	pageBytes = 16 << 20
	// A row group is large, because the footer describes each column of each, and waits in memory.
	groupValues, mostGroupRows = 1 << 27, 1 << 20
)

// table writes rows to a file.
type table struct {
	out    *format.Output
	source *file // nil if it has another format
	fields []field

	writer  *parquet.GenericWriter[any]
	pages   pagePool
	batched int
	grouped int
}

// A field is a column with its batch, which is either texts or values.
type field struct {
	column
	// carried is set for the source's own times and series.
	carried bool
	texts   []string
	values  []parquet.Value
	writer  *parquet.ColumnWriter
}

// carry adds a column that goes through as text. If it has no type to be written in, its first rows choose one.
func (t *table) carry(c column) { t.fields = append(t.fields, field{column: c, carried: true}) }

func (t *table) endRow() error {
	t.batched++
	if t.batched < max(batchValues/len(t.fields), leastBatchRows) {
		return nil
	}
	return t.writeBatch()
}

func (t *table) writeBatch() error {
	if t.writer == nil {
		if err := t.start(); err != nil {
			return err
		}
	}
	for i := range t.fields {
		if err := t.fields[i].write(); err != nil {
			return err
		}
	}
	t.grouped, t.batched = t.grouped+t.batched, 0
	if t.grouped < min(groupValues/len(t.fields), mostGroupRows) {
		return nil
	}
	t.grouped = 0
	return t.writer.Flush()
}

func (f *field) write() error {
	for _, text := range f.texts {
		v, err := f.parse(text)
		switch {
		case text == "", text == "NaN" && f.number != nil, err != nil && cell.IsMissing(text):
			v = parquet.NullValue()
		case err != nil:
			return fmt.Errorf("%s in column %s is not of the type of the rows before it, which is %v; correct it, or write .csv",
				phrase.Quote(text), phrase.Quote(f.name), f.node.Type())
		}
		f.values = append(f.values, v)
	}
	for i, v := range f.values {
		const present = 1
		if v.IsNull() {
			f.values[i] = v.Level(0, 0, f.leaf)
		} else {
			f.values[i] = v.Level(0, present, f.leaf)
		}
	}
	_, err := f.writer.WriteRowValues(f.values)
	f.texts, f.values = f.texts[:0], f.values[:0]
	return err
}

// Flush writes the last rows, and the footer.
func (t *table) Flush() error {
	if err := t.writeBatch(); err != nil {
		return err
	}
	return t.writer.Close()
}

// start settles the schema.
func (t *table) start() error {
	order := t.nameFields()
	root := orderedGroup{Group: parquet.Group{}}
	// carried says of each field that is carried over whether it keeps its type.
	carried := map[string]bool{}
	for leaf, f := range order {
		if f.carried {
			carried[f.field] = f.node != nil
		}
		if f.node == nil {
			typed := columnFor(f.texts)
			f.node, f.parse, f.arrow = typed.node, typed.parse, arrowField{}
		}
		// Every reader knows the plain encoding.
		node := parquet.Encoded(parquet.Optional(f.node), &parquet.Plain)
		f.leaf, root.Group[f.field] = leaf, node
		root.fields = append(root.fields, parquet.Group{f.field: node}.Fields()...)
	}
	t.out.Close = t.pages.scratch.Close
	t.writer = parquet.NewGenericWriter[any](t.out, parquet.NewSchema("schema", root),
		parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1), parquet.ColumnPageBuffers(&t.pages),
		parquet.PageBufferSize(min(max(pageBytes/len(order), 4<<10), 64<<10)))
	for leaf, f := range order {
		f.writer = t.writer.ColumnWriters()[leaf]
	}
	return t.writeMetadata(order, carried)
}

// nameFields gives each field a name of its own, and returns them in the source's order if it has them all.
func (t *table) nameFields() (order []*field) {
	taken, places := map[string]bool{}, map[string]int{}
	var renamed []string
	for i := range t.fields {
		f := &t.fields[i]
		wanted := cmp.Or(f.field, f.name, "index")
		f.field = wanted
		for n := i; taken[f.field]; n++ {
			f.field = fmt.Sprintf("%s.%d", wanted, n)
		}
		if f.field != wanted {
			renamed = append(renamed, f.field)
		}
		taken[f.field], order = true, append(order, f)
	}
	if renamed != nil {
		t.out.Warn("Parquet's columns cannot share a name, so these were numbered: " + phrase.Names(renamed))
	}
	if t.source == nil || len(t.source.columns) != len(order) {
		return order
	}
	for _, c := range t.source.columns {
		places[c.field] = c.leaf
	}
	slices.SortStableFunc(order, func(a, b *field) int { return places[a.field] - places[b.field] })
	return order
}

// writeMetadata lets pandas and Arrow restore the source's index, zones and durations.
func (t *table) writeMetadata(order []*field, carried map[string]bool) error {
	if t.source == nil {
		return nil
	}
	pandas, err := t.source.pandas.only(carried, t.out)
	if pandas != "" {
		t.writer.SetKeyValueMetadata(pandasKey, pandas)
	}
	if slices.ContainsFunc(order, func(f *field) bool { return !f.arrow.isPlain() }) {
		t.writer.SetKeyValueMetadata(arrowKey, arrowSchema(order, pandas))
	}
	return err
}

// orderedGroup keeps its fields in the order given, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }
