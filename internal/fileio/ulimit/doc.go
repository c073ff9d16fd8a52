// Package ulimit reads the shell's limits on memory. Go cannot recover from an allocation beyond them.
package ulimit
