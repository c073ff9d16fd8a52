// Package ulimit reads the limits on memory: the shell's, the container's and the system's. Go cannot recover from an allocation beyond them.
package ulimit
