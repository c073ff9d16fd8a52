package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/types"
	"log"
	"path/filepath"
	"strconv"
	"strings"
)

// packageConstants puts those of a package's constants.go in a namespace of its name.
func packageConstants(name string) string {
	return fmt.Sprintf("\nnamespace %s {%s}\n", name, constants("../"+name+"/constants.go"))
}

// constants returns every constant of some Go files that need no others of their package, as an int or a float with a k before its name.
func constants(paths ...string) string {
	var b strings.Builder
	for _, path := range paths {
		file, info := parse(path), &types.Info{Defs: map[*ast.Ident]types.Object{}}
		if _, err := (&types.Config{Importer: importer.ForCompiler(fileSet, "source", nil)}).Check("", fileSet, []*ast.File{file}, info); err != nil {
			log.Fatal(err)
		}
		fmt.Fprintf(&b, "\n// internal/%s/%s explains these.\n", file.Name, filepath.Base(path))
		for node := range ast.Preorder(file) {
			name, _ := node.(*ast.Ident)
			if c, ok := info.Defs[name].(*types.Const); ok && c.Name() != "_" {
				b.WriteString(declare(c))
			}
		}
	}
	return b.String()
}

func declare(c *types.Const) string {
	if c.Val().Kind() == constant.Int {
		return fmt.Sprintf("constexpr int k%s = %s;\n", c.Name(), c.Val())
	}
	v, _ := constant.Float32Val(c.Val())
	return fmt.Sprintf("constexpr float k%s = %sf;\n", c.Name(), strconv.FormatFloat(float64(v), 'e', -1, 32))
}
