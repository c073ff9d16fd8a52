// Package atomicfile writes files that appear whole under their final name, or not at all.
//
//	f, err := atomicfile.Create(path)
//	if err != nil { ... }
//	defer f.Abort()
//	... write to f ...
//	return f.Commit()
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// maxLinks bounds a chain of symbolic links, which may be a loop.
const maxLinks = 40

const writebackBytes = 4 << 20

// File is an output under construction. Its bytes go to a temporary file beside the destination,
// because a rename is atomic only within one file system.
type File struct {
	name   string // as the caller spelled it, for messages
	target string // name with symbolic links followed
	temp   *os.File
	ended  bool
	// pending counts the bytes that the disk has not been asked to start on.
	pending int
}

// Create starts a file that Commit will put at path. A file already there is untouched until then,
// and passes on its permissions. A symbolic link is followed, not replaced.
func Create(path string) (*File, error) {
	target, err := followLinks(path)
	if err != nil {
		return nil, failure(path, err)
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, failure(path, err)
	case old.IsDir():
		return nil, failure(path, errors.New("it is a directory; name a file inside it"))
	case !old.Mode().IsRegular():
		return nil, failure(path, errors.New("it is a device, pipe or socket; name an ordinary file"))
	case old.Mode().Perm()&0o222 == 0:
		return nil, failure(path, fmt.Errorf("it is read-only: %w", fs.ErrPermission))
	}

	// os.CreateTemp would give mode 0600. With 0666 the umask decides, as for any new file.
	name := filepath.Join(filepath.Dir(target), ".rffbank-"+rand.Text()[:12]+".tmp")
	temp, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, failure(path, err)
	}
	if old != nil {
		_ = temp.Chmod(old.Mode().Perm()) // FAT and some network mounts have no modes to keep.
	}
	return &File{name: path, target: target, temp: temp}, nil
}

// WriteFile replaces the file at path with data.
func WriteFile(path string, data []byte) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

// Write appends p, unbuffered. A failure aborts the file, so that a later Commit cannot publish part of it.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.temp.Write(p)
	if f.pending += n; f.pending >= writebackBytes {
		f.pending = 0
		startWriteback(f.temp)
	}
	return n, f.abortOn(err)
}

// WriteAt overwrites earlier bytes, for a header whose sizes are known only at the end.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.temp.WriteAt(p, offset)
	return n, f.abortOn(err)
}

// ReadAt reads back what was written.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.temp.ReadAt(p, offset)
	return n, f.abortOn(err)
}

// Commit flushes the file to disk and gives it its final name.
func (f *File) Commit() error {
	if err := f.temp.Sync(); err != nil {
		return f.abortOn(err)
	}
	if err := f.temp.Close(); err != nil {
		return f.abortOn(err)
	}
	if err := os.Rename(f.temp.Name(), f.target); err != nil {
		return f.abortOn(err)
	}
	f.ended = true

	// This makes the rename survive a power cut. Windows cannot sync a directory, and the file is
	// whole either way, so a failure is not an error.
	if dir, err := os.Open(filepath.Dir(f.target)); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
	return nil
}

// Spare has Commit leave a file that is already there, and go beside it. It returns the name that the file will have.
func (f *File) Spare() string {
	if name := SpareName(f.name); name != f.name {
		f.name, f.target = name, name
	}
	return f.name
}

// SpareName returns path if no file is there, and otherwise a free name beside it, such as out.partial.csv.
func SpareName(path string) string {
	extension := filepath.Ext(path)
	if extension == ".gz" {
		extension = filepath.Ext(strings.TrimSuffix(path, extension)) + extension
	}
	stem := strings.TrimSuffix(path, extension) + ".partial"
	for n, number := 1, ""; ; n, number = n+1, strconv.Itoa(n+1) {
		if _, err := os.Stat(path); err != nil {
			return path
		}
		path = stem + number + extension
	}
}

// Abort discards the file. After Commit it does nothing, so it can be deferred.
func (f *File) Abort() {
	if f.ended {
		return
	}
	f.ended = true
	f.temp.Close()
	os.Remove(f.temp.Name())
}

func (f *File) abortOn(err error) error {
	if err == nil {
		return nil
	}
	f.Abort()
	return failure(f.name, err)
}

// Error is a failure to write the file that was to be at Path.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("cannot write %s: %v", e.Path, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// failure names the final path in place of the temporary one, which the user never chose.
func failure(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return &Error{Path: path, Err: err}
}

// followLinks is filepath.EvalSymlinks for a path whose last element need not exist yet.
func followLinks(path string) (string, error) {
	for range maxLinks {
		dir, base := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("its directory is missing: %w", fs.ErrNotExist)
		} else if err != nil {
			return "", err
		}
		path = filepath.Join(dir, base)
		if info, _ := os.Lstat(path); info == nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", errors.New("too many levels of symbolic links")
}
