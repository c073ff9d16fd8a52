package recording

import "github.com/rffbank/rffbank/recording/internal/format"

// Block is a run of rows of the selected channels. [Reader.Read] fills as many rows as the capacity
// of Data holds, so a caller may supply the memory: &Block{Data: buffer}.
type Block struct {
	Start    int64     // the file's row number of the first row
	Rows     int       // rows read
	Channels int       // values a row
	Data     []float32 // Data[row*Channels+column]; NaN is missing

	// held is the same, with the times and exact values that go with it.
	held format.Block
}

// Time returns a sample's time: the source's own text if it has any, else seconds from the rate,
// else the row number. The column matters only in a long table, where each series has its own times.
func (b *Block) Time(row, column int) string { return b.held.Time(row, column) }

// Value returns a sample as precisely as it was read: beyond float32 only with [Options.Exact].
func (b *Block) Value(row, column int) float64 { return b.held.Value(row, column) }

// Series returns the series of a row of a live table. Series are numbered from 0 as they appear.
func (b *Block) Series(row int) (index int, name string) {
	series := b.held.Series[row]
	return series.Index, series.Name
}

// show makes the exported fields those of held.
func (b *Block) show() {
	b.Start, b.Rows, b.Channels, b.Data = b.held.Start, b.held.Rows, b.held.Channels, b.held.Data
}
