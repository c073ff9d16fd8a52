package clock

import (
	"slices"
	"strings"
)

// scanned is the numbers and words of a date and time.
type scanned struct {
	numbers  [9]number
	count    int
	month    float64 // 1 to 12 if it is named
	meridiem byte    // a or p, or 0 on a 24-hour clock
}

type number struct {
	value  float64
	digits int
	before byte // the character before it
}

var (
	months = strings.Fields("january february march april may june july august september october november december")
	// fillers are the other words that a time may hold.
	fillers = strings.Fields("t z utc gmt cet cest bst est edt cst cdt mst mdt pst pdt jst ist mon tue wed thu fri sat sun")
)

func (s *scanned) scan(text string) bool {
	for at := 0; at < len(text); {
		end := at + 1
		switch c := text[at]; {
		case isDigit(c) && s.count < len(s.numbers):
			n := &s.numbers[s.count]
			for end = at; end < len(text) && isDigit(text[end]); end++ {
				n.value = 10*n.value + float64(text[end]-'0')
			}
			n.digits = end - at
			if at > 0 {
				n.before = text[at-1]
			}
			s.count++
		case isLetter(c):
			for end < len(text) && isLetter(text[end]) {
				end++
			}
			if !s.word(strings.ToLower(text[at:end])) {
				return false
			}
		case strings.IndexByte(" -+/.,:_[]", c) < 0:
			return false
		}
		at = end
	}
	return true
}

func (s *scanned) word(word string) bool {
	month := slices.IndexFunc(months, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
	switch {
	case word == "am" || word == "pm":
		s.meridiem = word[0]
	case month >= 0:
		s.month = float64(month + 1)
	default:
		return slices.Contains(fillers, word)
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
