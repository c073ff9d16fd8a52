package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/rffbank/rffbank/cmd/internal/version"
)

// Check is everything that one run of the bundle's check.sh found.
type Check struct {
	// Format is the version of this layout, and Version that of the program.
	Format  int    `json:"format"`
	Version string `json:"version"`
	Passed  bool   `json:"passed"`
	Steps   []Step `json:"steps"`
	Goals   []Goal `json:"goals"`

	// What follows is nil where its step gave nothing.
	Hardware    *Hardware     `json:"devices"`
	Conformance *Verification `json:"conformance"`
	Throughput  *Result       `json:"throughput"`
	Jobs        *Jobs         `json:"jobs"`
	Bandwidth   *Result       `json:"bandwidth"`
	Latency     *Result       `json:"latency"`
	Capacity    *Result       `json:"capacity"`
	// Peers has steps a second by name, at the size of Throughput.
	Peers map[string]float64 `json:"peers"`
	Sweep *Sweep             `json:"sweep"`
}

// Step is one part of check.sh.
type Step struct {
	Name string `json:"name"`
	// Status is "passed", "skipped", "failed" or "timed out".
	Status  string `json:"status"`
	Seconds int    `json:"seconds"`
	// Reason is the last that a step said, if it did not pass.
	Reason string `json:"reason,omitempty"`
}

var peers = []string{"torch", "jax"}

// ReadCheck gathers what check.sh left in a folder: steps.tsv, with each step's name, status and seconds,
// and NAME.json and NAME.log for each step.
func ReadCheck(parts fs.FS) (*Check, error) {
	list, err := fs.ReadFile(parts, "steps.tsv")
	if err != nil {
		return nil, err
	}
	c := &Check{Format: 1, Version: version.String()}
	for line := range strings.Lines(string(list)) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), "\t")
		status, seconds, _ := strings.Cut(rest, "\t")
		step := Step{Name: name, Status: status}
		if step.Seconds, err = strconv.Atoi(seconds); err != nil {
			return nil, fmt.Errorf("steps.tsv has the line %q, which is not a name, a status and seconds", line)
		}
		if err := c.add(step, parts); err != nil {
			return nil, err
		}
	}
	if len(c.Steps) == 0 {
		return nil, errors.New("steps.tsv lists no step")
	}
	c.Passed, c.Goals = c.Err() == nil, c.goals()
	return c, nil
}

func (c *Check) add(step Step, parts fs.FS) error {
	output, err := fs.ReadFile(parts, step.Name+".json")
	if err != nil {
		return err
	}
	log, err := fs.ReadFile(parts, step.Name+".log")
	if err != nil {
		return err
	}
	if step.Status != "passed" {
		said := strings.TrimSpace(string(log))
		step.Reason = strings.TrimSpace(said[strings.LastIndexByte(said, '\n')+1:])
	}
	fields := map[string]any{
		"devices": &c.Hardware, "conformance": &c.Conformance, "throughput": &c.Throughput,
		"jobs": &c.Jobs, "bandwidth": &c.Bandwidth,
		"latency": &c.Latency, "capacity": &c.Capacity, "torch": &c.Peers, "jax": &c.Peers, "sweep": &c.Sweep,
	}
	// A step that failed may or may not have printed its result.
	if field, ok := fields[step.Name]; ok {
		if err := json.Unmarshal(output, field); err != nil && step.Status == "passed" {
			step.Status, step.Reason = "failed", "its output cannot be read: "+err.Error()
		}
	}
	if step.Name == "devices" && c.Hardware != nil && c.Hardware.NoGPU != "" {
		step.Reason = c.Hardware.NoGPU
	}
	c.Steps = append(c.Steps, step)
	return nil
}

// Err names the steps that failed or did not finish. A peer's failure is not ours, and a goal that is missed
// is no failure.
func (c *Check) Err() error {
	var names []string
	for _, s := range c.Steps {
		if s.Status != "passed" && s.Status != "skipped" && !slices.Contains(peers, s.Name) {
			names = append(names, s.Name+" "+s.Status)
		}
	}
	if names != nil {
		return errors.New(strings.Join(names, ", "))
	}
	return nil
}
