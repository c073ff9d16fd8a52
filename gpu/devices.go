//go:build cuda && cgo && linux && amd64

package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorgonia.org/cu"

	"github.com/rffbank/rffbank/gpu/internal/driver"
)

// BuiltIn says whether the program has the backend.
const BuiltIn = true

// What the kernels ask of a machine. Driver versions are 1000 × major + 10 × minor, and compute
// capabilities 10 × major + minor.
const (
	oldestCapability = 75
	// Later cards have no machine code, and the driver compiles PTX for them.
	newestCompiledMajor = 9
	// Any driver of the compiler's major version runs its machine code. Its PTX needs one as new as itself.
	oldestDriver, oldestDriverForPTX = 12000, 12090
)

// card is a device with its context, which is open unless the device is unusable.
type card struct {
	Device
	context *driver.Context
	// kernelTime is counted by the shard that has this copy of the card.
	kernelTime time.Duration
}

func listDevices(indices []int) ([]Device, error) {
	cards, err := openCards(indices)
	if err != nil {
		return nil, err
	}
	devices := make([]Device, len(cards))
	for i, c := range cards {
		devices[i] = c.Device
	}
	if !slices.ContainsFunc(cards, card.usable) {
		err = unusable(cards)
	}
	return devices, errors.Join(err, closeCards(cards))
}

// usableCards opens the devices with the given indices, or every usable one if there are none.
func usableCards(indices []int) ([]card, error) {
	cards, err := openCards(indices)
	if err != nil {
		return nil, err
	}
	usable := slices.DeleteFunc(slices.Clone(cards), func(c card) bool { return !c.usable() })
	if len(usable) < max(len(indices), 1) {
		return nil, errors.Join(unusable(cards), closeCards(usable))
	}
	return usable, nil
}

func (c card) usable() bool { return c.Unusable == "" }

func (c card) busyTime() time.Duration { return c.kernelTime }

func (c card) String() string { return fmt.Sprintf("GPU %d (%s)", c.Index, c.Name) }

func unusable(cards []card) error {
	var reasons []string
	for _, c := range cards {
		if !c.usable() {
			reasons = append(reasons, fmt.Sprintf("%s cannot be used: %s", c, c.Unusable))
		}
	}
	return errors.New(strings.Join(reasons, "; "))
}

func firstUsable(n int) (indices []int, err error) {
	count, err := countCards()
	if err != nil {
		return nil, err
	}
	var cards []card
	for i := 0; i < count && len(indices) < n; i++ {
		if cards = append(cards, openCard(i)); cards[i].usable() {
			indices = append(indices, i)
		}
	}
	if indices == nil {
		err = unusable(cards)
	}
	return indices, errors.Join(err, closeCards(cards))
}

// countCards loads the driver. It is an error if that sees none.
func countCards() (int, error) {
	if err := driver.Load(); err != nil {
		return 0, err
	}
	count, err := cu.NumDevices()
	if err != nil {
		return 0, driver.Explain("counting the GPUs", err)
	}
	if count == 0 {
		return 0, errors.New("the NVIDIA driver sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES")
	}
	return count, nil
}

// openCards returns the devices with the given indices, or all if there are none.
func openCards(indices []int) ([]card, error) {
	count, err := countCards()
	if err != nil {
		return nil, err
	}
	for k, i := range indices {
		if i < 0 || i >= count {
			return nil, fmt.Errorf("there is no GPU %d: the driver numbers them from 0 to %d", i, count-1)
		}
		if slices.Contains(indices[:k], i) {
			return nil, fmt.Errorf("GPU %d is listed twice", i)
		}
	}
	var cards []card
	if len(indices) == 0 {
		for i := range count {
			cards = append(cards, openCard(i))
		}
	}
	for _, i := range indices {
		cards = append(cards, openCard(i))
	}
	return cards, nil
}

// openCard never fails, so that one broken or busy device does not hide the others.
func openCard(index int) card {
	version := cu.Version()
	c := card{Device: Device{Index: index, Name: "unknown", Driver: driverName(version)}}
	if err := c.open(version); err != nil {
		c.Unusable = err.Error()
	}
	return c
}

func (c *card) open(version int) error {
	device, err := c.identify()
	if err != nil {
		return driver.Explain("reading its properties", err)
	}
	if err := supported(c.Major, c.Minor, version); err != nil {
		return err
	}
	context, err := driver.Open(device)
	if err != nil {
		return err
	}
	err = context.Do(func() (err error) {
		c.FreeMemory, err = context.FreeBytes()
		return err
	})
	if err != nil {
		// Closing a broken context only repeats its error.
		_ = context.Close()
		return err
	}
	c.context = context
	return nil
}

func (c *card) identify() (device cu.Device, err error) {
	if device, err = cu.GetDevice(c.Index); err != nil {
		return device, err
	}
	name, err := device.Name()
	if err != nil {
		return device, err
	}
	c.Name = name
	if c.TotalMemory, err = device.TotalMem(); err != nil {
		return device, err
	}
	values, err := device.Attributes(cu.ComputeCapabilityMajor, cu.ComputeCapabilityMinor, cu.MultiprocessorCount)
	if err != nil {
		return device, err
	}
	c.Major, c.Minor, c.Multiprocessors = values[0], values[1], values[2]
	return device, nil
}

func supported(major, minor, version int) error {
	needed := oldestDriver
	if major > newestCompiledMajor {
		needed = oldestDriverForPTX
	}
	switch {
	case 10*major+minor < oldestCapability:
		return fmt.Errorf("its compute capability is %d.%d, and the kernels need %d.%d or later",
			major, minor, oldestCapability/10, oldestCapability%10)
	case version < needed:
		return fmt.Errorf("the driver supports CUDA %s, and this card needs %s or later: update the NVIDIA driver",
			driverName(version), driverName(needed))
	}
	return nil
}

// module loads the form of the kernels that the card runs.
func (c card) module() (driver.Module, error) {
	if c.Major > newestCompiledMajor {
		return c.context.Module(driver.PTX)
	}
	return c.context.Module(driver.MachineCode)
}

func driverName(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

func closeCards(cards []card) error {
	var errs []error
	for _, c := range cards {
		if c.context != nil {
			errs = append(errs, c.blame(c.context.Close()))
		}
	}
	return errors.Join(errs...)
}

// do runs f in the card's context. If f fails, nothing that it queued is still running when do returns.
func (c card) do(f func() error) error {
	return c.blame(c.context.Do(func() error {
		err := f()
		if err != nil {
			// The first error is the one that explains.
			_ = c.context.Drain()
		}
		return err
	}))
}

func (c card) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c, err)
}
