// Package chart draws line charts as PNG files.
package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/rffbank/rffbank/internal/fileio/atomicfile"
)

// Okabe and Ito's colours, which stay apart under colour blindness.
var (
	Black     = color.RGBA{A: 255}
	Orange    = color.RGBA{230, 159, 0, 255}
	Sky       = color.RGBA{86, 180, 233, 255}
	Green     = color.RGBA{0, 158, 115, 255}
	Blue      = color.RGBA{0, 114, 178, 255}
	Vermilion = color.RGBA{213, 94, 0, 255}
	Purple    = color.RGBA{204, 121, 167, 255}
)

// Chart is a column of panels with one legend.
type Chart struct {
	Title  string
	Panels []Panel
}

// Panel is one pair of axes.
type Panel struct {
	X, Y   Axis
	Series []Series
}

// Series is a line. The first of each name is in the legend.
type Series struct {
	Name         string
	Colour       color.Color
	Dots, Dashed bool
	Points       plotter.XYs
}

// Add extends the line to a point.
func (s *Series) Add(x, y float64) { s.Points = append(s.Points, plotter.XY{X: x, Y: y}) }

// Sizes in points.
const (
	width, frameHeight, panelHeight = 540, 140, 160
	legendWidth                     = 100
	margin                          = 8
)

// Save writes the chart to a file, whole or not at all.
func (c Chart) Save(path string) error {
	plots, legend, named := make([][]*plot.Plot, len(c.Panels)), plot.NewLegend(), map[string]bool{}
	tiles := draw.Tiles{Rows: len(plots), Cols: 1, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: margin, PadY: margin}
	for k, panel := range c.Panels {
		p, err := panel.plot(func(name string, line plot.Thumbnailer) {
			if name != "" && !named[name] {
				legend.Add(name, line)
				named[name], tiles.PadRight = true, legendWidth
			}
		})
		if err != nil {
			return fmt.Errorf("drawing %s: %w", path, err)
		}
		plots[k] = []*plot.Plot{p}
	}
	plots[0][0].Title.Text, plots[0][0].Title.Padding = c.Title, margin

	image := vgimg.New(width, vg.Length(frameHeight+panelHeight*len(plots)))
	page := draw.New(image)
	for k, row := range plot.Align(plots, tiles, page) {
		plots[k][0].Draw(row[0])
	}
	// The legend is beside the plot, because the curves may leave no corner free.
	legend.Top, legend.Left, legend.Padding = true, true, margin/2
	legend.Draw(draw.Crop(page, width-legendWidth+margin/2, 0, 0, -5*margin))

	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	if _, err := (vgimg.PngCanvas{Canvas: image}).WriteTo(file); err != nil {
		return err
	}
	return file.Commit()
}

func (p Panel) plot(addToLegend func(string, plot.Thumbnailer)) (*plot.Plot, error) {
	out, grid := plot.New(), plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	out.Add(grid)
	for _, s := range p.Series {
		line, dots, err := plotter.NewLinePoints(s.Points)
		if err != nil {
			return nil, err
		}
		line.Color, line.Width, dots.Color, dots.Shape = s.Colour, 1.3, s.Colour, draw.CircleGlyph{}
		if s.Dashed {
			line.Width, line.Dashes = 0.8, []vg.Length{4, 3}
		}
		if out.Add(line); s.Dots {
			out.Add(dots)
		}
		addToLegend(s.Name, line)
	}
	p.X.apply(&out.X)
	p.Y.apply(&out.Y)
	return out, nil
}
