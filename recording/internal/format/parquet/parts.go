package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	schema "github.com/parquet-go/parquet-go/format"

	"github.com/rffbank/rffbank/internal/text/phrase"
	"github.com/rffbank/rffbank/recording/internal/format"
)

// part is one file of a table.
type part struct {
	*parquet.File
	content io.ReaderAt
	// leaves has the leaf of each field, and keys the cell that folders named key=value give all its rows.
	leaves map[string]int
	keys   map[string]string
	arrow  map[string]arrowField
	// chunkBytes has the size of each column chunk of each row group.
	chunkBytes [][]int64
}

// group is a row group of a part.
type group struct {
	*part
	index int
}

func (g group) rows() int64 { return g.RowGroups()[g.index].NumRows() }

func (g group) chunk(leaf int) parquet.ColumnChunk {
	about := &g.Metadata().RowGroups[g.index].Columns[leaf].MetaData
	start := cmp.Or(about.DictionaryPageOffset, about.DataPageOffset)
	chunk := g.RowGroups()[g.index].ColumnChunks()[leaf].(*parquet.FileColumnChunk)
	return checkedChunk{chunk, io.NewSectionReader(g.content, start, g.chunkBytes[g.index][leaf])}
}

func openPart(content io.ReaderAt, size int64) (*part, error) {
	options := []parquet.FileOption{parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)}
	file, err := parquet.OpenFile(content, size, options...)
	if _, lacks := errors.AsType[*thrift.MissingField](err); lacks {
		var mended io.ReaderAt
		if mended, size, err = withValues(content, size); err == nil {
			file, err = parquet.OpenFile(mended, size, options...)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it is not Parquet, or is cut off or damaged: %s", err.Error())
	}
	p := &part{File: file, content: content, leaves: map[string]int{}, arrow: readArrowSchema(file)}
	for _, leaf := range leavesOf(file.Root()) {
		p.leaves[strings.Join(leaf.Path(), ".")] = leaf.Index()
	}
	for _, g := range file.Metadata().RowGroups {
		if g.NumRows < 0 || g.NumRows > math.MaxInt32 {
			return nil, fmt.Errorf("it claims a row group of %d rows; the file is damaged", g.NumRows)
		}
		sizes := make([]int64, len(g.Columns))
		for leaf := range g.Columns {
			// A checkedChunk ends of itself, and its headers may be longer than the file's.
			about := &g.Columns[leaf].MetaData
			sizes[leaf], about.TotalCompressedSize = min(about.TotalCompressedSize, size), math.MaxInt64/2
		}
		p.chunkBytes = append(p.chunkBytes, sizes)
	}
	return p, nil
}

var digits = regexp.MustCompile(`\d+`)

// partPaths lists the files in a folder and beneath it, with part-2 before part-10. It leaves out what writers keep
// beside their parts, such as _SUCCESS or a README.md. A file has none.
func partPaths(folder string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch aside := name != "." && err == nil && strings.ContainsAny(entry.Name()[:1], "._"); {
		case aside && entry.IsDir():
			return fs.SkipDir
		case err != nil && name != ".", err == nil && !aside && !entry.IsDir():
			paths = append(paths, filepath.Join(folder, name)) // Opening it gives any error.
		}
		return nil
	})
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.Contains([]string{".crc", ".json", ".md", ".txt"}, filepath.Ext(path))
	})
	const numberWidth = 20
	padded := func(path string) string {
		return digits.ReplaceAllStringFunc(path, func(n string) string { return strings.Repeat("0", max(numberWidth-len(n), 0)) + n })
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(padded(a), padded(b)) })
	return paths
}

// openParts opens a file, or each in a folder that has rows.
func openParts(in format.Input) (parts []*part, err error) {
	if in.File != nil {
		p, err := openPart(in.File, in.Size)
		return []*part{p}, err
	}
	for _, path := range partPaths(in.Path) {
		name, _ := filepath.Rel(in.Path, path) // It was joined to it.
		stat, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !stat.Mode().IsRegular() {
			return nil, fmt.Errorf("its part %s is not an ordinary file", name)
		}
		p, err := openPart(closedFile(path), stat.Size())
		if err == nil && p.NumRows() == 0 {
			continue
		}
		if err == nil {
			p.keys = keysOf(name)
			parts = append(parts, p)
			err = p.checkLike(parts[0])
		}
		if err != nil {
			return nil, fmt.Errorf("its part %s: %w", name, err)
		}
	}
	if parts == nil {
		return nil, errors.New("it is a directory with no Parquet rows in it; name a file inside it")
	}
	return parts, nil
}

func keysOf(name string) map[string]string {
	keys := map[string]string{}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(name)), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok {
			unescaped, _ := url.PathUnescape(value)
			keys[key] = cmp.Or(unescaped, value)
		}
	}
	return keys
}

// checkLike refuses a part whose values would be misread as the first part's. A column of nothing but nulls has no values.
func (p *part) checkLike(first *part) error {
	if len(p.leaves) != len(first.leaves) || len(p.keys) != len(first.keys) {
		return errors.New("it has other columns than the first part; read it by itself")
	}
	own := leavesOf(p.Root())
	for _, leaf := range leavesOf(first.Root()) {
		field := strings.Join(leaf.Path(), ".")
		at, ok := p.leaves[field]
		if !ok {
			return fmt.Errorf("it lacks the column %s of the first part; read it by itself", phrase.Quote(field))
		}
		if t := own[at].Type(); !isNull(t) && (t.Kind() != leaf.Type().Kind() || t.String() != leaf.Type().String()) {
			return fmt.Errorf("its column %s is %v, and the first part's is %v; write them with one type", phrase.Quote(field), t, leaf.Type())
		}
		if p.arrow[field].durationUnit != first.arrow[field].durationUnit && !isNull(own[at].Type()) {
			return fmt.Errorf("its column %s has another unit of time than the first part's; write them with one type", phrase.Quote(field))
		}
	}
	return nil
}

func isNull(t parquet.Type) bool {
	if t.LogicalType() == nil {
		return false
	}
	_, null := t.LogicalType().Value.(*schema.NullType)
	return null
}

// closedFile is opened for each read, since a folder may have more parts than a process may have files.
type closedFile string

func (path closedFile) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}
