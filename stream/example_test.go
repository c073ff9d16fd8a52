package stream_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/rffbank/rffbank/recording"
	"github.com/rffbank/rffbank/stream"
)

// This cleans an EDF file. The output keeps its header, its annotations and every sample that is not replaced.
func Example() {
	dir, remove := folderWithDamagedEDF()
	defer remove()

	result, err := stream.Run(context.Background(), stream.Task{Job: stream.Clean}, stream.Options{
		Input:  filepath.Join(dir, "night.edf"),
		Output: filepath.Join(dir, "night-clean.edf"),
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, channel := range result.Summary.Channels {
		fmt.Println(channel.Name, "had", channel.Replaced, "replaced")
	}
	// Output:
	// C3 had 1 replaced
	// C4 had 0 replaced
}

// folderWithDamagedEDF makes night.edf: two noisy tones, the first with one spike.
func folderWithDamagedEDF() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	noise := rand.New(rand.NewPCG(1, 2))
	var table strings.Builder
	table.WriteString("C3,C4\n")
	for row := range 3000 {
		c3, c4 := 20*math.Sin(float64(row)/5)+noise.Float64(), 20*math.Sin(float64(row)/7)+noise.Float64()
		if row == 2000 {
			c3 = 500
		}
		fmt.Fprintf(&table, "%.2f,%.2f\n", c3, c4)
	}
	read := recording.Options{Format: "csv", Rate: 100, Stdin: strings.NewReader(table.String())}
	if _, err := recording.Convert(context.Background(), "-", filepath.Join(dir, "night.edf"), read, recording.WriteOptions{}); err != nil {
		log.Fatal(err)
	}
	return dir, func() { os.RemoveAll(dir) }
}
