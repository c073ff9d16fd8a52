package parquet

import (
	"encoding/hex"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	schema "github.com/parquet-go/parquet-go/format"

	"github.com/rffbank/rffbank/internal/text/cell"
	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
	"github.com/rffbank/rffbank/recording/internal/sample"
)

// column is one flat column of a table, and the way its values are spelled as text and read from it.
type column struct {
	// field is its name in the file. name is "" for an index that has none.
	field, name, unit string
	arrow             arrowField
	leaf              int
	node              parquet.Node

	spell func(parquet.Value) string
	// parse undoes spell. It and node are nil for a type that is not written.
	parse func(string) (parquet.Value, error)
	// number is nil for a column of text or of times. stored is then of no use.
	number  func(parquet.Value) float64
	stored  sample.Type
	decimal bool
}

// findColumns lists the columns that hold one value a row, with pandas' index first, as it is in a CSV file.
func (f *file) findColumns(s *format.Source) {
	var index, others []column
	var leftOut []string
	elements := slices.DeleteFunc(slices.Clone(f.Metadata().Schema[1:]), func(e schema.SchemaElement) bool { return !e.Type.Valid })
	for _, leaf := range leavesOf(f.Root()) {
		c, ok := newColumn(leaf.Type(), elements[leaf.Index()].LogicalType)
		c.field, c.leaf = strings.Join(leaf.Path(), "."), leaf.Index()
		if !ok || leaf.MaxRepetitionLevel() > 0 {
			leftOut = append(leftOut, leaf.Path()[0])
			continue
		}
		c.arrow, c.unit = f.arrow[c.field], f.arrow[c.field].durationUnit
		if f.pandas.describe(&c) {
			index = append(index, c)
		} else {
			others = append(others, c)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.keys)) {
		if _, stored := f.leaves[key]; !stored {
			c := textColumn()
			c.field, c.name, c.leaf = key, key, len(f.leaves)+len(others)
			others, f.tags = append(others, c), f.tags+1
		}
	}
	f.columns, f.levels = slices.Concat(index, others), len(index)
	if leftOut != nil {
		s.Note("left out, because they hold lists or bytes: " + phrase.Names(slices.Compact(leftOut)))
	}
}

func leavesOf(c *parquet.Column) (leaves []*parquet.Column) {
	for _, child := range c.Columns() {
		if child.Leaf() {
			leaves = append(leaves, child)
		}
		leaves = append(leaves, leavesOf(child)...)
	}
	return leaves
}

// newColumn follows LogicalTypes.md of the Parquet format. stated is the annotation as the file has it, since the
// library drops those that it does not know.
func newColumn(t parquet.Type, stated schema.LogicalType) (_ column, ok bool) {
	if known := t.LogicalType(); known != nil && stated.Value == nil {
		stated = *known // from the older form of annotation
	}
	switch logical := stated.Value.(type) {
	case *schema.TimestampType:
		return timestampColumn(unitOf(logical.Unit), logical.IsAdjustedToUTC), unitOf(logical.Unit) != nil
	case *schema.TimeType:
		return timeOfDayColumn(unitOf(logical.Unit), logical.IsAdjustedToUTC), unitOf(logical.Unit) != nil
	case *schema.DateType:
		return dateColumn(), true
	case *schema.DecimalType:
		const mostDigits = 100
		return decimalColumn(int(logical.Scale)), logical.Scale >= 0 && logical.Scale <= mostDigits
	case *schema.IntType:
		return integerColumn(int(logical.BitWidth), logical.IsSigned), true
	case *schema.Float16Type:
		return halfColumn(), true
	case *schema.UUIDType:
		return column{spell: func(v parquet.Value) string { return hex.EncodeToString(v.ByteArray()) }}, true
	case *schema.NullType:
		return floatColumn(sample.Float32), true
	}
	switch t.Kind() {
	case parquet.Boolean:
		return numberColumn(sample.Type{Kind: sample.Bool, Size: 1}, parquet.Value.Uint64), true
	case parquet.Int32:
		return integerColumn(32, true), true
	case parquet.Int64:
		return integerColumn(64, true), true
	case parquet.Int96:
		return legacyTimestampColumn(), true
	case parquet.Float:
		return floatColumn(sample.Float32), true
	case parquet.Double:
		return floatColumn(sample.Float64), true
	}
	return textColumn(), t.Kind() == parquet.ByteArray
}

func textColumn() column {
	return column{
		node:  parquet.String(),
		spell: func(v parquet.Value) string { return strings.ToValidUTF8(string(v.ByteArray()), "\uFFFD") },
		parse: func(text string) (parquet.Value, error) { return parquet.ByteArrayValue([]byte(text)), nil },
	}
}

// numberColumn takes the bits of each value, as a binary type has them.
func numberColumn(stored sample.Type, bits func(parquet.Value) uint64) column {
	number := func(v parquet.Value) float64 { return stored.Value(bits(v)) }
	return column{stored: stored, number: number, spell: func(v parquet.Value) string { return stored.Format(number(v)) }}
}

func halfColumn() column {
	stored := sample.Type{Kind: sample.Float, Size: 2}
	return numberColumn(stored, func(v parquet.Value) uint64 { return stored.Load(v.ByteArray()) })
}

func floatColumn(stored sample.Type) column {
	c := numberColumn(stored, parquet.Value.Uint64)
	c.node = parquet.Leaf(parquet.DoubleType)
	if stored == sample.Float32 {
		c.node = parquet.Leaf(parquet.FloatType)
	}
	c.parse = func(text string) (parquet.Value, error) {
		v, err := strconv.ParseFloat(text, 64)
		return valueOf(stored, stored.Bits(v, &sample.Loss{})), err
	}
	return c
}

func integerColumn(bits int, signed bool) column {
	c := column{stored: sample.Type{Kind: sample.Unsigned, Size: bits / 8}, node: parquet.Uint(bits)}
	// Fewer than 64 bits are held in 32.
	whole := parquet.Value.Uint64
	if bits < 64 && signed {
		whole = func(v parquet.Value) uint64 { return uint64(v.Int32()) }
	} else if bits < 64 {
		whole = func(v parquet.Value) uint64 { return uint64(v.Uint32()) }
	}
	c.spell = func(v parquet.Value) string { return strconv.FormatUint(whole(v), 10) }
	c.parse = func(text string) (parquet.Value, error) {
		n, err := strconv.ParseUint(text, 10, bits)
		return valueOf(c.stored, n), err
	}
	if signed {
		c.stored.Kind, c.node = sample.Signed, parquet.Int(bits)
		c.spell = func(v parquet.Value) string { return strconv.FormatInt(int64(whole(v)), 10) }
		c.parse = func(text string) (parquet.Value, error) {
			n, err := strconv.ParseInt(text, 10, bits)
			return valueOf(c.stored, uint64(n)), err
		}
	}
	c.number = func(v parquet.Value) float64 { return c.stored.Value(whole(v)) }
	return c
}

// valueOf returns the value of a sample's bits.
func valueOf(stored sample.Type, bits uint64) parquet.Value {
	switch {
	case stored == sample.Float32:
		return parquet.FloatValue(math.Float32frombits(uint32(bits)))
	case stored == sample.Float64:
		return parquet.DoubleValue(math.Float64frombits(bits))
	case stored.Size == 8:
		return parquet.Int64Value(int64(bits))
	}
	return parquet.Int32Value(int32(bits))
}

// decimalColumn reads whole numbers that stand for so many decimal places. Bytes hold them big-endian, in two's complement.
func decimalColumn(scale int) column {
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	spell := func(v parquet.Value) string {
		unscaled := big.NewInt(v.Int64())
		switch v.Kind() {
		case parquet.Int32:
			unscaled.SetInt64(int64(v.Int32()))
		case parquet.ByteArray, parquet.FixedLenByteArray:
			p := v.ByteArray()
			unscaled.SetBytes(p)
			if len(p) > 0 && p[0] >= 0x80 {
				unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(p))))
			}
		}
		return new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)
	}
	number := func(v parquet.Value) float64 {
		number, _ := cell.ParsePlain(spell(v)) // reads what was just written
		return number
	}
	return column{stored: sample.Float64, decimal: true, spell: spell, number: number}
}
