package message_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A flag in a plain error would reach Python as a flag.
func TestNoPlainErrorNamesAFlag(t *testing.T) {
	flag := regexp.MustCompile(`--[a-z]`)
	check := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			call, isCall := node.(*ast.CallExpr)
			if !isCall || !makesPlainError(call) {
				continue
			}
			for part := range ast.Preorder(call.Args[0]) {
				if text, ok := part.(*ast.BasicLit); ok && flag.MatchString(text.Value) {
					t.Errorf("%v: use message.Errorf", files.Position(call.Pos()))
				}
			}
		}
		return nil
	}
	for _, folder := range []string{"bank", "internal", "recording", "stream", "tune"} {
		require.NoError(t, filepath.WalkDir(filepath.Join("../../..", folder), check))
	}
}

func makesPlainError(call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	return name == "fmt.Errorf" || name == "errors.New"
}
