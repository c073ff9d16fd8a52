package backend

// NullName selects Null as a bank's backend. No command accepts it.
const NullName = "null (for timing the host)"

// Null is a backend that does nothing, so that the time which a bank spends around it can be measured.
type Null struct{}

// Step implements Backend.
func (Null) Step(Block) error { return nil }

// Export implements Backend.
func (Null) Export([]int, []State) error { return nil }

// Import implements Backend.
func (Null) Import([]int, []State) error { return nil }

// Close implements Backend.
func (Null) Close() error { return nil }
