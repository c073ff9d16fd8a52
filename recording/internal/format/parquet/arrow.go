package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"iter"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
	schema "github.com/parquet-go/parquet-go/format"
)

// Arrow keeps the zones of timestamps and the units of durations in a schema of its own, among the file's metadata.
// It is a FlatBuffers message, laid out in Message.fbs and Schema.fbs of the Arrow format. These number their members.
const (
	messageVersion, messageKind, messageHeader = 0, 1, 2
	schemaFields, schemaMetadata               = 1, 2

	fieldName, fieldNullable, fieldKind, fieldType, fieldDictionary, fieldChildren, fieldMetadata = 0, 1, 2, 3, 4, 5, 6
	dictionaryID, dictionaryIndex, dictionaryOrdered                                              = 0, 1, 2
	pairKey, pairValue                                                                            = 0, 1
	// A Timestamp, a Duration and a Time each begin with their unit.
	typeUnit, timestampZone = 0, 1

	arrowInt, arrowFloat, arrowText, arrowDate, arrowTime, arrowTimestamp, arrowDuration = 2, 3, 5, 8, 9, 10, 18

	arrowVersion5, arrowSchemaMessage = 4, 1
	// arrowContinuation comes before the length of a message.
	arrowContinuation = 0xFFFFFFFF
)

var arrowUnits = []string{"s", "ms", "us", "ns"}

// arrowField is what Arrow's schema adds to Parquet's.
type arrowField struct {
	zone, durationUnit string
	// category is set for text that is one of a list, and ordered if the list has an order.
	category, ordered bool
	// metadata has keys and values, which name a type such as pandas' periods.
	metadata [][2]string
}

func (a arrowField) isPlain() bool {
	return a.zone+a.durationUnit == "" && !a.category && a.metadata == nil
}

// member returns the place of one of a table's members within it, or 0 if it is absent.
func member(t *flatbuffers.Table, slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(vtableOffset(slot)))
}

func vtableOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

func child(t *flatbuffers.Table, slot int) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + member(t, slot))}
}

func children(t *flatbuffers.Table, slot int) iter.Seq[*flatbuffers.Table] {
	return func(yield func(*flatbuffers.Table) bool) {
		at := member(t, slot)
		for i := 0; at != 0 && i < t.VectorLen(at); i++ {
			if !yield(&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(at) + flatbuffers.UOffsetT(4*i))}) {
				return
			}
		}
	}
}

func textOf(t *flatbuffers.Table, slot int) string {
	if member(t, slot) == 0 {
		return ""
	}
	return string(t.ByteVector(t.Pos + member(t, slot)))
}

// readArrowSchema returns the fields by name, as far as it can read them.
func readArrowSchema(f *parquet.File) (fields map[string]arrowField) {
	defer func() { _ = recover() }() // The library panics at damage, and the columns are of use without this.
	text, _ := f.Lookup(arrowKey)
	stored, _ := base64.StdEncoding.DecodeString(text)
	if len(stored) < 8 {
		return nil
	}
	if binary.LittleEndian.Uint32(stored) == arrowContinuation {
		stored = stored[4:]
	}
	stored = stored[4:]
	message := &flatbuffers.Table{Bytes: stored, Pos: flatbuffers.GetUOffsetT(stored)}
	fields = map[string]arrowField{}
	for field := range children(child(message, messageHeader), schemaFields) {
		fields[textOf(field, fieldName)] = readArrowField(field)
	}
	return fields
}

func readArrowField(field *flatbuffers.Table) (a arrowField) {
	const milliseconds, mostPairs = 1, 8
	switch kind := field.GetByteSlot(vtableOffset(fieldKind), 0); {
	case kind == arrowTimestamp:
		a.zone = textOf(child(field, fieldType), timestampZone)
	case kind == arrowDuration:
		a.durationUnit = arrowUnits[child(field, fieldType).GetInt16Slot(vtableOffset(typeUnit), milliseconds)]
	case member(field, fieldDictionary) != 0:
		a.category, a.ordered = true, child(field, fieldDictionary).GetBoolSlot(vtableOffset(dictionaryOrdered), false)
	}
	for pair := range children(field, fieldMetadata) {
		if a.metadata = append(a.metadata, [2]string{textOf(pair, pairKey), textOf(pair, pairValue)}); len(a.metadata) == mostPairs {
			break
		}
	}
	return a
}

func buildInt(b *flatbuffers.Builder, bits int32, signed bool) flatbuffers.UOffsetT {
	b.StartObject(2)
	b.PrependInt32Slot(0, bits, 0)
	b.PrependBoolSlot(1, signed, false)
	return b.EndObject()
}

func buildPairs(b *flatbuffers.Builder, pairs ...[2]string) flatbuffers.UOffsetT {
	var built []flatbuffers.UOffsetT
	for _, pair := range pairs {
		key, value := b.CreateString(pair[0]), b.CreateString(pair[1])
		b.StartObject(pairValue + 1)
		b.PrependUOffsetTSlot(pairKey, key, 0)
		b.PrependUOffsetTSlot(pairValue, value, 0)
		built = append(built, b.EndObject())
	}
	return b.CreateVectorOfTables(built)
}

// arrowSchema describes the fields as they are written. Arrow takes pandas' metadata from here too.
func arrowSchema(fields []*field, pandas string) string {
	b := flatbuffers.NewBuilder(0)
	var described []flatbuffers.UOffsetT
	for _, f := range fields {
		kind, details := arrowType(b, f)
		name, none, metadata := b.CreateString(f.field), b.CreateVectorOfTables(nil), buildPairs(b, f.arrow.metadata...)
		var dictionary flatbuffers.UOffsetT
		if f.arrow.category && kind == arrowText {
			index := buildInt(b, 32, true)
			b.StartObject(dictionaryOrdered + 1)
			b.PrependUOffsetTSlot(dictionaryIndex, index, 0)
			b.PrependInt64Slot(dictionaryID, int64(f.leaf), -1)
			b.PrependBoolSlot(dictionaryOrdered, f.arrow.ordered, false)
			dictionary = b.EndObject()
		}
		b.StartObject(fieldMetadata + 1)
		b.PrependUOffsetTSlot(fieldName, name, 0)
		b.PrependBoolSlot(fieldNullable, true, false)
		b.PrependByteSlot(fieldKind, kind, 0)
		b.PrependUOffsetTSlot(fieldType, details, 0)
		b.PrependUOffsetTSlot(fieldDictionary, dictionary, 0)
		b.PrependUOffsetTSlot(fieldChildren, none, 0)
		b.PrependUOffsetTSlot(fieldMetadata, metadata, 0)
		described = append(described, b.EndObject())
	}
	var metadata [][2]string
	if pandas != "" {
		metadata = append(metadata, [2]string{pandasKey, pandas})
	}
	fieldList, metadataList := b.CreateVectorOfTables(described), buildPairs(b, metadata...)
	b.StartObject(schemaMetadata + 1)
	b.PrependUOffsetTSlot(schemaFields, fieldList, 0)
	b.PrependUOffsetTSlot(schemaMetadata, metadataList, 0)
	header := b.EndObject()

	b.StartObject(messageHeader + 1)
	b.PrependInt16Slot(messageVersion, arrowVersion5, 0)
	b.PrependByteSlot(messageKind, arrowSchemaMessage, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.Finish(b.EndObject())

	const alignment = 8
	message := b.FinishedBytes()
	message = append(message, make([]byte, -len(message)&(alignment-1))...)
	lead := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, arrowContinuation), uint32(len(message)))
	return base64.StdEncoding.EncodeToString(append(lead, message...))
}

// arrowType builds the type of a field. Each member is written even if it has its default value.
func arrowType(b *flatbuffers.Builder, f *field) (kind byte, details flatbuffers.UOffsetT) {
	const never = -1
	unit := func(u schema.TimeUnit) int16 {
		return int16(1 + slices.Index([]parquet.TimeUnit{parquet.Millisecond, parquet.Microsecond, parquet.Nanosecond}, unitOf(u)))
	}
	var logical schema.LogicalType
	if known := f.node.Type().LogicalType(); known != nil {
		logical = *known
	}
	if whole, ok := logical.Value.(*schema.IntType); ok && f.arrow.durationUnit == "" {
		return arrowInt, buildInt(b, int32(whole.BitWidth), whole.IsSigned)
	}
	zone := f.arrow.zone
	if stamp, ok := logical.Value.(*schema.TimestampType); ok && stamp.IsAdjustedToUTC && zone == "" {
		zone = "UTC"
	}
	zoneText := b.CreateString(zone)

	b.StartObject(2)
	switch t := logical.Value.(type) {
	case *schema.TimestampType:
		kind = arrowTimestamp
		b.PrependInt16Slot(typeUnit, unit(t.Unit), never)
		if t.IsAdjustedToUTC {
			b.PrependUOffsetTSlot(timestampZone, zoneText, 0)
		}
	case *schema.TimeType:
		kind = arrowTime
		b.PrependInt16Slot(typeUnit, unit(t.Unit), never)
		b.PrependInt32Slot(1, int32(f.node.Type().Length()), never)
	case *schema.DateType:
		const days = 0
		kind = arrowDate
		b.PrependInt16Slot(typeUnit, days, never)
	case *schema.StringType:
		kind = arrowText
	case *schema.IntType:
		kind = arrowDuration
		b.PrependInt16Slot(typeUnit, int16(slices.Index(arrowUnits, f.arrow.durationUnit)), never)
	default:
		kind = arrowFloat
		b.PrependInt16Slot(0, int16(f.node.Type().Length()/32), never) // 1 for single precision, and 2 for double
	}
	return kind, b.EndObject()
}
