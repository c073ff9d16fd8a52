// Package version says which build of the commands is running.
package version

import "runtime/debug"

// release is set by a release build:
//
//	go build -ldflags "-X github.com/rffbank/rffbank/cmd/internal/version.release=v1.0.0"
var release string

// String returns the release, or else the version that the go command derived from the module or its commit.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
