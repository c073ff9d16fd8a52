package neighbours

import (
	"math"
	"math/bits"
	"slices"
)

// signs holds the sign of every swing in a window, a bit each. How often two channels' signs agree ranks them
// nearly as their correlation would. It ignores impulses, and compares 64 rows in one instruction.
type signs struct {
	// words has signWords for each channel. Row t is bit t%64 of word t/64%signWords.
	words []uint64
	// upTo is the row before which words are up to date.
	upTo int64
	// failed lists the channels that are no use as neighbours at present.
	failed []bool
}

const signWords = 32

func newSigns(channels int) signs {
	return signs{words: make([]uint64, channels*signWords), failed: make([]bool, channels)}
}

// update brings the signs up to the last whole word of a window, and notes which channels have failed:
// those that are damaged in most of its last two blocks.
func (s *signs) update(h *history, window span) {
	end := window.to / 64 * 64
	start := max(s.upTo, end-64*signWords)
	recent := span{max(window.to-2*blockRows, window.from), window.to}
	for c := range s.failed {
		for row := start; row < end; row += 64 {
			var word uint64
			for k, swing := range h.swings[h.index(c, row):][:64] {
				word |= uint64(math.Float32bits(swing)>>31) << k
			}
			s.words[c*signWords+int(row/64%signWords)] = word
		}
		s.failed[c] = 4*h.countDamaged(c, recent) > 3*recent.rows()
	}
	s.upTo = end
}

// likeness is how far two channels' signs are from agreeing by chance.
type likeness struct{ channel, score int32 }

// mostAlike fills a list, up to its capacity, with the channels that are most like c or most like its opposite.
func (s *signs) mostAlike(c int, list []likeness) []likeness {
	used := int(min(s.upTo/64, signWords))
	own := s.words[c*signWords:][:used]
	for j, failed := range s.failed {
		if j == c || failed {
			continue
		}
		other, differ := s.words[j*signWords:][:used], 0
		for k, word := range own {
			differ += bits.OnesCount64(word ^ other[k])
		}
		score := int32(max(differ-32*used, 32*used-differ))
		if len(list) == cap(list) {
			if score <= list[len(list)-1].score {
				continue
			}
			list = list[:len(list)-1]
		}
		at := len(list)
		for at > 0 && list[at-1].score < score {
			at--
		}
		list = slices.Insert(list, at, likeness{int32(j), score})
	}
	return list
}
