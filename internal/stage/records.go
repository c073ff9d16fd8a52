package stage

import "github.com/rffbank/rffbank/internal/codec/records"

// Scope says what a record of a checkpoint belongs to. Checkpoints are split and merged by it.
type Scope int

// The scopes.
const (
	OfChannel Scope = iota
	OfFilter
	// OfBank is for state that ties channels together. Such a bank cannot be merged.
	OfBank
	// OfInputs is for state that a filter shares with all others of the same settings and inputs. Its Index is any one of them.
	OfInputs
)

// MaxPiece bounds Key.Piece.
const MaxPiece = 255

// Key says whose state a record holds.
type Key struct {
	Scope Scope
	// Index is the channel or filter. Piece numbers the records of one, in the order in which they are written.
	Index, Piece int
}

// Part lists the channels and filters to save.
type Part struct{ Channels, Filters []int }

// Writer writes a stage's records. Begin each, add its fields, and End it.
type Writer struct {
	*records.Writer
	// Begin starts a record.
	Begin func(Key)
}

// Record is one of a stage's records, whose fields are ready to be read. Its Index is that in the new bank.
type Record struct {
	*records.Reader
	Key
	// Format is that of the checkpoint, so that a stage can migrate what an older one holds.
	Format int
	// Coverage is that of the saved bank.
	Coverage float64
	// Channels has the index in the new bank of each saved channel, or −1 if it is left out.
	Channels []int
}
