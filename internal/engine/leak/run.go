package leak

// Float is float64 on the reference, and float32 on the other backends.
type Float interface{ float32 | float64 }

// Block is some consecutive rows of the targets and their references.
type Block struct {
	Rows int
	// In is Rows × Channels, and Out is Rows × Width. NaN and ±Inf are missing samples.
	In, Out         []float32
	Channels, Width int
}

// Cut returns the rows from … to−1.
func (b Block) Cut(from, to int) Block {
	b.Rows, b.In, b.Out = to-from, b.In[from*b.Channels:to*b.Channels], b.Out[from*b.Width:to*b.Width]
	return b
}

// Batch is a block, and the runs that its rows lie in.
type Batch[F Float] struct {
	Block
	// Runs lie end to end, each of Plan.RunLength. The block's first row is row First of the first.
	Runs  []F
	First int
}

// Part is the rows of a batch that lie in one run.
type Part[F Float] struct {
	Run []F
	// These are the run's rows from … to−1. The first is Row of the block.
	From, To, Row int
}

// Parts counts the runs.
func (b *Batch[F]) Parts() int { return (b.First + b.Rows + RunRows - 1) / RunRows }

// Part returns the rows in run k.
func (b *Batch[F]) Part(k int, p *Plan) Part[F] {
	start := k*RunRows - b.First
	from := max(-start, 0)
	return Part[F]{Run: b.Runs[k*p.RunLength:][:p.RunLength], From: from, To: min(b.Rows-start, RunRows), Row: start + from}
}

// Wiring gives each target's column in Block.In and in Block.Out.
type Wiring struct{ In, Out []int }

// Targets is the part of the work that a backend does for each target. Its output and state are bit-identical whatever
// the batches, the other targets, and the points at which the state is exported and imported again. The reference in
// package cpu defines it, and package conformance holds the other backends to that.
//
// Calls come one at a time. After an error only Close may be called.
type Targets[F Float] interface {
	// Step subtracts each row's estimate, and learns at the end of each run.
	Step(b *Batch[F]) error
	// Export fills states made by Plan.NewTarget from the targets first, first+1, …. Import does the opposite.
	Export(first int, states []Target) error
	Import(first int, states []Target) error
	// BatchBytes is the size of Batch.Runs that the backend works best with.
	BatchBytes() int
	Close() error
}

// Algebra is the arithmetic that the shared work spends its time in. Each is used by one goroutine at a time.
type Algebra[F Float] interface {
	Multiply(p *Product[F])
	// Dots sets each row's sum of a·b, over the vectors that lie end to end in a and in b.
	Dots(to *[RunRows]F, a, b []F)
	// Cosines replaces each angle, in turns, by its cosine. Their number is a multiple of RunRows.
	Cosines(turns []F)
}

// Matrix has its rows Stride apart.
type Matrix[F Float] struct {
	Data   []F
	Stride int
}

// newMatrix has a spare row, since a kernel's pointer goes past the last, and Go's must stay within what was allocated.
func newMatrix[F Float](rows, columns int) Matrix[F] {
	return Matrix[F]{make([]F, rows*columns, (rows+1)*columns+RunRows), columns}
}

// From returns the part from a row and column on.
func (m Matrix[F]) From(row, column int) Matrix[F] {
	return Matrix[F]{m.Data[min(row*m.Stride+column, len(m.Data)):], m.Stride}
}

// Product is the work of To = Keep·To + Gain·A·B, where A is Rows × Depth and B is Depth × Columns.
// Columns is a multiple of RunRows, and no column's result depends on another.
type Product[F Float] struct {
	To, A, B             Matrix[F]
	Rows, Depth, Columns int
	Keep, Gain           F
	// Transposed says that A is stored by columns.
	Transposed bool
}

// Distances returns those in A.Data from an element to the one below it, and to the one beside it.
func (p *Product[F]) Distances() (down, across int) {
	if p.Transposed {
		return 1, p.A.Stride
	}
	return p.A.Stride, 1
}

// multiplier has a place for the product in hand, which would otherwise be allocated at each call.
type multiplier[F Float] struct {
	Algebra[F]
	product Product[F]
}

func (m *multiplier[F]) multiply(p Product[F]) {
	m.product = p
	m.Multiply(&m.product)
}
