package bank

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/rffbank/rffbank/internal/engine/room"
	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
)

// backlog takes writes at the speed of memory, and gives them up at that of their destination.
type backlog struct {
	mu sync.Mutex
	// changed tells of a new piece, of one that has been written, and of the end.
	changed sync.Cond
	// pieces hold so many bytes. spare is one that has been written, so that a fast destination takes little memory.
	pieces [][]byte
	bytes  int
	spare  []byte
	closed bool
}

// Write waits only while the backlog is as large as the memory that is left. It never fails.
func (b *backlog) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for !room.Fits(float64(b.bytes)) {
		b.changed.Wait()
	}
	b.pieces, b.spare = append(b.pieces, append(b.spare[:0], p...)), nil
	b.bytes += len(p)
	b.changed.Broadcast()
	return len(p), nil
}

func (b *backlog) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.changed.Broadcast()
}

// next takes back the last piece, and waits for another. It returns false after the end.
func (b *backlog) next(written []byte) (piece []byte, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spare, b.bytes = written, b.bytes-len(written)
	b.changed.Broadcast()
	for len(b.pieces) == 0 {
		if b.closed {
			return nil, false
		}
		b.changed.Wait()
	}
	piece, b.pieces[0] = b.pieces[0], nil
	b.pieces = b.pieces[1:]
	return piece, true
}

// saveBehind runs encode in its turn, which does not wait for w.
func (t *turns) saveBehind(w io.Writer, encode func(io.Writer) error) error {
	b := &backlog{}
	b.changed.L = &b.mu
	var encodeErr, writeErr error
	go func() {
		encodeErr = t.use(func() error { return encode(b) })
		b.close()
	}()
	for piece, ok := b.next(nil); ok; piece, ok = b.next(piece) {
		if writeErr == nil {
			_, writeErr = w.Write(piece)
		}
	}
	return cmp.Or(encodeErr, writeErr)
}

// saveFile leaves at path either its old content or all that save writes.
func (t *turns) saveFile(path string, save func(io.Writer) error) error {
	t.saving.Lock()
	defer t.saving.Unlock()
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	f, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if err := save(f); err != nil {
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	return f.Commit()
}
