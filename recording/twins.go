package recording

import "github.com/rffbank/rffbank/recording/internal/format"

// twins sorts the selected series of a long table into those that are placed, and those that share another's places.
type twins struct {
	source   format.Twinned
	distinct []Channel
	// of has the place in distinct of each block column.
	of []int
}

// findTwins takes series for twins if they have the same times, and an earlier run left them at the same time.
func findTwins(source format.Placeable, channels []Channel, p Placing) *twins {
	type likeness struct {
		times int
		mark  string
	}
	t, places := &twins{}, map[likeness]int{}
	t.source, _ = source.(format.Twinned)
	for _, c := range channels {
		like := likeness{c.Index, ""}
		if t.source != nil {
			like = likeness{t.source.FirstTwin(c.Index), p.mark(c.Name)}
		}
		place, known := places[like]
		if !known {
			place, t.distinct = len(t.distinct), append(t.distinct, c)
			places[like] = place
		}
		t.of = append(t.of, place)
	}
	return t
}

// share gives each series the steps of its twin, once that has been placed.
func (t *twins) share(channels []Channel) {
	for column, c := range channels {
		if twin := t.distinct[t.of[column]].Index; twin != c.Index {
			t.source.PutAs(c.Index, twin)
		}
	}
}
