package neighbours

import (
	"math/bits"
	"slices"
	"sort"
)

// signs holds a bit for the sign of each of a channel's latest swings, and of their changes. How often two channels'
// signs agree ranks them nearly as their correlation would. It ignores impulses, and compares 64 rows in one instruction.
type signs [aspects][choiceRows / 64]uint64

// takeSigns reads a channel's signs from the window.
func (s *Stage) takeSigns(c int, _ *scratch) {
	taken := &s.signs[c]
	*taken = signs{}
	swings := s.history.of(c, s.signRows())
	for i := 1; i < len(swings); i++ {
		taken[slow][i/64] |= bit(swings[i] < 0) << (i % 64)
		taken[fast][i/64] |= bit(swings[i] < swings[i-1]) << (i % 64)
	}
}

func (s *Stage) signRows() span { return span{max(s.window.from, s.window.to-choiceRows), s.window.to} }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// likeness is how far two channels' signs are from agreeing by chance.
type likeness struct{ channel, score int32 }

// nearChannels is how far each way in the file a channel looks first. That keeps the time in proportion to the channels.
const nearChannels = 256

// mostAlike fills a list, up to its capacity, with the usable channels that are most like c or most like its opposite.
// It searches the whole array only if no near channel is halfway from chance to being the same.
func (s *Stage) mostAlike(c int, list []likeness) []likeness {
	at, _ := slices.BinarySearch(s.usable, int32(c))
	near := s.usable[max(at-nearChannels, 0):min(at+nearChannels, len(s.usable))]
	list = s.mostAlikeAmong(c, near, list)
	if len(near) == len(s.usable) || 2*int(list[0].score) > s.signRows().rows() {
		return list
	}
	return s.mostAlikeAmong(c, s.usable, list[:0])
}

func (s *Stage) mostAlikeAmong(c int, channels []int32, list []likeness) []likeness {
	own, half := &s.signs[c], s.signRows().rows()/2
	// A faulty channel's swings are mostly noise.
	first := slow
	if s.channels[c].faulty {
		first = fast
	}
	for _, j := range channels {
		other, score := &s.signs[j], 0
		for a := first; a < aspects; a++ {
			differ := 0
			for k := range own[a] {
				differ += bits.OnesCount64(own[a][k] ^ other[a][k])
			}
			score += max(differ-half, half-differ)
		}
		full := len(list) == cap(list)
		if int(j) == c || full && int32(score) <= list[len(list)-1].score {
			continue
		}
		if full {
			list = list[:len(list)-1]
		}
		at := sort.Search(len(list), func(k int) bool { return list[k].score < int32(score) })
		list = slices.Insert(list, at, likeness{j, int32(score)})
	}
	return list
}
