package command

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress shows a bar of rows, or a spinner if the total is unknown.
func (c *Console) Progress(rows, total int64) {
	c.showProgress(rows, total,
		progressbar.OptionSetItsString("rows"), progressbar.OptionShowIts(), progressbar.OptionShowCount(),
		progressbar.OptionSetSpinnerChangeInterval(0))
}

// searchProgress shows a bar of percent. Rounds differ too much in length for it to tell the time left.
func (c *Console) searchProgress(share float64) {
	c.showProgress(int64(100*share), 100, progressbar.OptionSetDescription("searching"), progressbar.OptionSetPredictTime(false))
}

// showProgress draws only on a terminal.
func (c *Console) showProgress(done, total int64, style ...progressbar.Option) {
	if c.Listener != nil {
		c.Listener.Progress(done, total)
		return
	}
	if c.bar == nil {
		c.bar = progressbar.NewOptions64(total, append(style,
			progressbar.OptionSetVisibility(!c.Quiet && isTerminal(c.Err)),
			progressbar.OptionSetWriter(c.Err),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
		)...)
	}
	_ = c.bar.Set64(done) // The job matters more than its bar.
}

// EndProgress clears the bar, if there is one, to make way for other text.
func (c *Console) EndProgress() {
	if c.bar != nil {
		_ = c.bar.Finish()
		c.bar = nil
	}
}
