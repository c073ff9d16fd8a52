package report

import (
	_ "embed" // the page's source
	"fmt"
	"html/template"
	"io"

	"github.com/rffbank/rffbank/internal/score/summary"
)

//go:embed page/classes.html
var classesMarkup string

var classesTemplate = template.Must(template.New("classes").Funcs(template.FuncMap{
	"percent": func(share *float64) string { return fmt.Sprintf("%.1f", 100**share) },
}).Parse(classesMarkup))

// WriteClassification writes a page with the confusion table and learning curve of each label column.
func WriteClassification(w io.Writer, score summary.Classification, run Run) error {
	err := classesTemplate.Execute(w, struct {
		Run
		summary.Classification
		Style template.CSS
	}{run, score, style})
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
