package parquet

import (
	"bufio"
	"bytes"
	"math"
	"syscall"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	schema "github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPageThatWouldNotFitIsRefusedBeforeItIsRead(t *testing.T) {
	var before syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_DATA, &before))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: min(before.Cur, 4<<30), Max: before.Max}))
	defer func() { assert.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &before)) }()

	read := func(stored, unpacked int32) error {
		header, err := thrift.Marshal(compact, &schema.PageHeader{Type: schema.DictionaryPage, CompressedPageSize: stored, UncompressedPageSize: unpacked})
		require.NoError(t, err)
		in := bufio.NewReader(bytes.NewReader(header))
		_, err = (&pageStream{in: in, left: 1000, headers: thrift.NewDecoder(compact.NewReader(in)), at: -1}).ReadAt(make([]byte, 1), 0)
		return err
	}
	assert.NoError(t, read(100, 1000))
	assert.ErrorContains(t, read(100, math.MaxInt32), "a page would need 6.0 GiB of memory")
	assert.ErrorContains(t, read(2000, 2000), "larger than its column")
}
