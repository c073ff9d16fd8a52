package sample

import (
	"fmt"
	"regexp"
)

var realNumPyType = regexp.MustCompile(`^([<>|=]?)(b1|[iu][1248]|f[248])$`)

// ParseNumPy reads NumPy's spelling of a bool, an integer or a real float of up to 64 bits, such as "<f4".
func ParseNumPy(text string) (t Type, ok bool) {
	parts := realNumPyType.FindStringSubmatch(text)
	if parts == nil {
		return t, false
	}
	t = Type{Kind: Kind(parts[2][0]), Size: int(parts[2][1] - '0')}
	t.BigEndian = parts[1] == ">" && t.Size > 1
	return t, true
}

// NumPy is the inverse of ParseNumPy.
func (t Type) NumPy() string {
	order := '<'
	if t.Size == 1 {
		order = '|'
	} else if t.BigEndian {
		order = '>'
	}
	return fmt.Sprintf("%c%c%d", order, t.Kind, t.Size)
}
