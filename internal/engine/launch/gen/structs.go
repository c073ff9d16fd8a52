package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"strings"
)

// cTypes has the Go types that are not the structs themselves.
var cTypes = map[string]string{
	"int32": "int", "uint32": "unsigned", "float32": "float", "float64": "float", "Int": "int", "Float": "float",
	"Floats": "float*", "ConstFloats": "const float*", "ConstInts": "const int*", "ConstSpans": "const Span*",
	"ConstPlans": "const Plan*", "ConstCandidates": "const Candidate*", "States": "State*", "ConstPupils": "const Pupil*",
}

// structs returns each struct of a Go file. It also lists the fields of Launch, Arbitration and Cancellation as parameters and as arguments.
func structs(path string) string {
	var b strings.Builder
	for _, declaration := range parse(path).Decls {
		d := declaration.(*ast.GenDecl)
		spec := d.Specs[0].(*ast.TypeSpec)
		var parameters, arguments []string
		fmt.Fprintf(&b, "\n%sstruct %s {\n", comment("", d.Doc), spec.Name)
		for _, field := range spec.Type.(*ast.StructType).Fields.List {
			b.WriteString(comment("  ", field.Doc))
			goType := field.Type.(*ast.Ident).Name
			for _, name := range field.Names {
				argument := strings.ToLower(name.Name[:1]) + name.Name[1:]
				parameter := cmp.Or(cTypes[goType], goType) + " " + argument
				fmt.Fprintf(&b, "  %s;\n", parameter)
				parameters, arguments = append(parameters, parameter), append(arguments, argument)
			}
		}
		b.WriteString("};\n")
		if name := strings.ToUpper(spec.Name.Name); name == "LAUNCH" || name == "ARBITRATION" || name == "CANCELLATION" {
			fmt.Fprintf(&b, "\n#define %s_PARAMETERS %s\n", name, strings.Join(parameters, ", "))
			fmt.Fprintf(&b, "#define %s_ARGUMENTS %s\n", name, strings.Join(arguments, ", "))
		}
	}
	return b.String()
}

func comment(indent string, group *ast.CommentGroup) string {
	var b strings.Builder
	for line := range strings.Lines(group.Text()) {
		b.WriteString(indent + "// " + line)
	}
	return b.String()
}
