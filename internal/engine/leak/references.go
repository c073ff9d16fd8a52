package leak

import (
	"slices"

	"github.com/rffbank/rffbank/internal/engine/backend"
)

// Reference is the state of one reference.
type Reference struct {
	// Units are those in use. Due take their place when the next run starts.
	Units, Due backend.Calibration
	// Line has Plan.Past samples and then the run in progress, as they came. A missing one repeats the one before.
	Line []float64
	// Gap counts the samples missing in a row, up to a run. Started is false until a row has filled the line.
	Gap     int
	Started bool
}

// Shared is the state that the targets have in common, in the form that all backends exchange.
type Shared struct {
	References []Reference
	// Row is the next one's place in its run. Taught is 1 for each row before it that may be learned from.
	Row    int
	Taught [RunRows]float64
	// Age counts the rows that have been learned from. Repeats counts those to come that have been learned from before.
	Age, Repeats int64
	// Means has each feature's running mean, from which it is measured. So when weights move, the estimate turns about
	// the references' usual level, and the output keeps its own. Averaged counts the runs in them.
	Means    []float64
	Averaged int
	// Matrices has the lower triangle of each candidate's R, by rows.
	Matrices [][]float64
}

// NewShared returns the state of references that have not been seen, and have no units.
func (p *Plan) NewShared() Shared {
	s := p.sharedWithoutMatrices()
	for _, span := range p.Spans {
		s.Matrices = append(s.Matrices, make([]float64, span.Count*(span.Count+1)/2))
	}
	return s
}

func (p *Plan) sharedWithoutMatrices() Shared {
	s := Shared{References: make([]Reference, p.References), Means: make([]float64, p.Features)}
	for r := range s.References {
		s.References[r].Line = make([]float64, p.Past+RunRows)
	}
	return s
}

// clone shares no memory with s, and has no matrices.
func (s Shared) clone() Shared {
	s.References, s.Means, s.Matrices = slices.Clone(s.References), slices.Clone(s.Means), nil
	for r := range s.References {
		s.References[r].Line = slices.Clone(s.References[r].Line)
	}
	return s
}

// references is the part of the work that depends on no target.
type references[F Float] struct {
	// Shared has no matrices, which the teachers keep.
	Shared
	plan *Plan
	// columns are the references' in Block.In.
	columns  []int
	mappers  []*mapper[F]
	teachers []*teacher[F]
	// calibrated has each reference's line in its units.
	calibrated [][]F
}

func newReferences[F Float](p *Plan, columns []int, newAlgebra func() Algebra[F]) *references[F] {
	r := &references[F]{Shared: p.sharedWithoutMatrices(), plan: p, columns: columns}
	for k := range p.Bases {
		r.mappers = append(r.mappers, newMapper(&p.Bases[k], newAlgebra()))
	}
	for c, span := range p.Spans {
		r.teachers = append(r.teachers, newTeacher(p.Candidates[c], span.Count, newAlgebra()))
	}
	for range columns {
		r.calibrated = append(r.calibrated, make([]F, p.Past+RunRows))
	}
	return r
}

// add takes some rows of one run, and writes the run's features. If they end the run, it also writes its head.
func (r *references[F]) add(run []F, b Block, learning bool) {
	for row := range b.Rows {
		r.Taught[r.Row] = 1
		for k, column := range r.columns {
			if !r.References[k].put(b.In[row*b.Channels+column], r.plan.Past+r.Row) {
				r.Taught[r.Row] = 0
			}
		}
		r.Row++
	}
	if !learning {
		// Learning from the run's earlier rows would move a frozen model.
		clear(r.Taught[:])
	}
	for k, line := range r.calibrated {
		calibrate(line, &r.References[k])
	}
	for k, m := range r.mappers {
		first := r.plan.BasisAt[k]
		m.features(run[FeaturesAt+first*RunRows:], r.calibrated, r.Means[first:])
	}
	if r.Row == RunRows {
		r.endRun(run)
	}
}

// put sets a place in the line, and reports whether the row may be learned from. A reference that has been missing for
// a whole run no longer holds up the others.
func (r *Reference) put(sample float32, at int) bool {
	missing := sample-sample != 0
	if !r.Started {
		r.Started, r.Line[0] = true, float64(sample)
		if missing {
			r.Line[0] = r.Units.Centre
		}
		for i := range r.Line {
			r.Line[i] = r.Line[0]
		}
	}
	if missing {
		r.Line[at] = r.Line[(at+len(r.Line)-1)%len(r.Line)]
		r.Gap = min(r.Gap+1, RunRows)
		return r.Gap == RunRows
	}
	r.Line[at], r.Gap = float64(sample), 0
	return true
}

func calibrate[F Float](to []F, r *Reference) {
	gain := r.Units.Gain()
	for i, v := range r.Line {
		to[i] = F(min(max((v-r.Units.Centre)*gain, -limit), limit))
	}
}

func (r *references[F]) endRun(run []F) {
	taught := vector(run[TaughtAt:], 0)
	for row, v := range r.Taught {
		taught[row] = F(v)
	}
	rows := int64(sum(taught))
	run[UseRateAt], run[PerTaughtAt] = 0, 1/F(max(rows, 1))
	if r.Repeats == 0 && rows > 0 {
		r.Age += rows
		run[UseRateAt] = 2 / F(r.Age+rows)
	}
	r.Repeats = max(r.Repeats-RunRows, 0)

	r.followMeans(run, rows > 0)
	for k := range r.References {
		line := r.References[k].Line
		copy(line, line[RunRows:])
	}
	r.Row = 0
}

// followMeans moves each feature's mean towards that of a run, and tells the targets how far.
func (r *references[F]) followMeans(run []F, taught bool) {
	moves := run[r.plan.MovesAt:][:r.plan.Features]
	if !taught {
		clear(moves)
		return
	}
	r.Averaged = min(r.Averaged+1, meanRuns)
	for i := range moves {
		moves[i] = robustMean(vector(run[FeaturesAt:], i)) / F(r.Averaged)
		r.Means[i] += float64(moves[i])
	}
}

// teach writes one candidate's lesson for a run that has ended. It touches nothing of any other candidate.
func (r *references[F]) teach(candidate int, run []F, age int64) {
	span := r.plan.Spans[candidate]
	features := run[FeaturesAt+span.Feature*RunRows:]
	r.teachers[candidate].teach(run[span.Lesson:], features, vector(run[TaughtAt:], 0), float64(max(age, RunRows)))
}

func (r *references[F]) export() Shared {
	s := r.clone()
	for _, t := range r.teachers {
		var triangle []float64
		for i := range t.count {
			for j := range i + 1 {
				triangle = append(triangle, float64(t.matrix.Data[j*t.padded+i]))
			}
		}
		s.Matrices = append(s.Matrices, triangle)
	}
	return s
}

func (r *references[F]) restore(s Shared) {
	r.Shared = s.clone()
	for c, t := range r.teachers {
		triangle := s.Matrices[c]
		for i := range t.count {
			for j, v := range triangle[:i+1] {
				t.matrix.Data[j*t.padded+i], t.matrix.Data[i*t.padded+j] = F(v), F(v)
			}
			triangle = triangle[i+1:]
		}
	}
}
