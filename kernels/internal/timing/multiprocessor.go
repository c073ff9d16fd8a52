package timing

import (
	"math/rand/v2"
	"slices"

	"github.com/rffbank/rffbank/kernels/internal/sass"
)

// Warps fall into patterns that depend on when they started, so a result is the mean of several starts.
const (
	starts         = 8
	warmUpCycles   = 20_000
	measuredCycles = 150_000
)

// Result is how fast some warps go round a path.
type Result struct {
	// Cycles is how long a pass takes each warp.
	Cycles float64
	// Issuing and Transferring are the shares of cycles in which a scheduler and the data path are busy.
	Issuing, Transferring float64
	// Waits has the cycles in a pass that a warp waits for each instruction of the path to finish.
	Waits []float64
}

// Run has each of a multiprocessor's warps repeat a path. They must not wait for one another.
func Run(path []sass.Visit, warps int, a Assumptions) (Result, error) {
	operations := make([]operation, len(path))
	for i, v := range path {
		var err error
		if operations[i], err = a.newOperation(v); err != nil {
			return Result{}, err
		}
	}
	total := tally{waits: make([]float64, len(path))}
	chance := rand.New(rand.NewPCG(1, 1))
	cycles := 0.0
	for range starts {
		m := multiprocessor{Assumptions: a, path: operations, tally: &tally{waits: make([]float64, len(path))}}
		for i := range warps {
			s := &m.schedulers[i%schedulers]
			s.warps = append(s.warps, &warp{ready: chance.IntN(min(4*len(path), warmUpCycles/2))})
		}
		m.runUntil(warmUpCycles)
		m.tally = &total
		// A long path is followed to its end, since its parts differ.
		enough := total.issued + float64(warps*len(path))
		for m.runUntil(warmUpCycles + measuredCycles); total.issued < enough; {
			m.runUntil(m.now + 1)
		}
		cycles += float64(m.now - warmUpCycles)
	}

	passes := total.issued / float64(len(path))
	for i := range total.waits {
		total.waits[i] /= passes
	}
	return Result{
		Cycles:  cycles * float64(warps) / passes,
		Issuing: total.issued / (schedulers * cycles), Transferring: total.transfers / cycles, Waits: total.waits,
	}, nil
}

type tally struct {
	issued, transfers float64
	waits             []float64
}

type warp struct {
	// place is that of its next instruction, and ready the first cycle that its stall and barriers allow.
	place, ready int
	barriers     [sass.Barriers]barrier
}

// barrier has the cycle at which it falls, and the place of the instruction that holds it up longest.
type barrier struct{ falls, cause int }

type scheduler struct {
	// warps has the youngest first, and last is the one that issued last.
	warps []*warp
	last  *warp
	// These are the cycles at which each pipe, each place in the queue for memory and each bank is next free.
	free  [pipes]int
	queue [memoryQueue]int
	banks [2]float64
	// kept is what the reuse cache holds.
	kept []operand
}

type multiprocessor struct {
	Assumptions
	*tally
	path              []operation
	schedulers        [schedulers]scheduler
	now, dataPathFree int
}

func (m *multiprocessor) runUntil(end int) {
	for ; m.now < end; m.now++ {
		for i := range m.schedulers {
			m.schedule(&m.schedulers[i])
		}
	}
}

// schedule stays with the last warp while it can, and then takes the youngest, as Huerta found.
func (m *multiprocessor) schedule(s *scheduler) {
	if s.last != nil && m.tryIssue(s, s.last) {
		return
	}
	for _, w := range s.warps {
		if m.tryIssue(s, w) {
			return
		}
	}
}

func (m *multiprocessor) tryIssue(s *scheduler, w *warp) bool {
	if w.ready > m.now {
		return false
	}
	op := &m.path[w.place]
	p := op.pipe
	if p == lightFMA && s.free[p] > m.now {
		p = heavyFMA
	}
	pipeBusy := p <= alu && s.free[p] > m.now || p == memory && s.queue[0] > m.now
	if pipeBusy || max(s.banks[0], s.banks[1]) >= float64(m.now+readWindow) {
		return false
	}
	m.readRegisters(s, w, op)
	start := m.book(s, p, op)
	w.raise(op.WriteBarrier, start+op.latency)
	w.raise(op.ReadBarrier, start+m.operandRead)
	m.advance(w, op)
	return true
}

// readRegisters books the banks for what the reuse cache lacks. That serves only the warp that filled it.
func (m *multiprocessor) readRegisters(s *scheduler, w *warp, op *operation) {
	if w != s.last {
		s.last, s.kept = w, nil
	}
	for _, read := range op.reads {
		if !slices.Contains(s.kept, read) {
			bank := &s.banks[read.register%2]
			*bank = max(*bank, float64(m.now)) + 1/m.bankReads
		}
	}
	if len(op.reads) > 0 {
		s.kept = op.kept
	}
}

// book gives an operation its turn in a pipe, and returns the cycle at which it starts.
func (m *multiprocessor) book(s *scheduler, p pipe, op *operation) int {
	start := max(m.now, s.free[p])
	switch p {
	case lightFMA, heavyFMA, alu:
		s.free[p] = start + halfRateCycles
	case special:
		s.free[p] = start + specialCycles
	case memory:
		s.free[p] = start + addressCycles
		// Counting the work that is owed lets other schedulers use the gaps before this transfer.
		turn := max(m.now, m.dataPathFree)
		m.dataPathFree = turn + op.transfer
		m.transfers += float64(op.transfer)
		start = max(start, turn)
		copy(s.queue[:], s.queue[1:])
		s.queue[memoryQueue-1] = start + addressCycles
	}
	return start
}

func (w *warp) raise(number, until int) {
	if number < sass.Barriers && until > w.barriers[number].falls {
		w.barriers[number] = barrier{until, w.place}
	}
}

// advance moves a warp past the operation that it has issued, and works out when it can issue the next.
func (m *multiprocessor) advance(w *warp, op *operation) {
	stall := max(op.Stall, 1)
	if op.Yields {
		stall = max(stall, 2)
	}
	if op.Jumps {
		stall += m.takenBranch
	}
	m.issued++
	w.place, w.ready = (w.place+1)%len(m.path), m.now+stall

	var latest barrier
	for number, b := range w.barriers {
		if m.path[w.place].Waits>>number&1 == 1 && b.falls > latest.falls {
			latest = b
		}
	}
	if latest.falls > w.ready {
		m.waits[latest.cause] += float64(latest.falls - w.ready)
		w.ready = latest.falls
	}
}
