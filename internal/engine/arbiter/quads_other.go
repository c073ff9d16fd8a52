//go:build !amd64 || purego

package arbiter

func (s *Stage) fallBackInQuads([]Plan, *tile, *Rows) {}
