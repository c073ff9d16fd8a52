package console

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress shows a bar, or a spinner if the total is unknown. It draws only on a terminal.
func (c *Console) Progress(done, total int64) {
	if c.bar == nil {
		c.bar = progressbar.NewOptions64(total, append(c.barStyle(),
			progressbar.OptionSetVisibility(!c.Quiet && isTerminal(c.Err)),
			progressbar.OptionSetWriter(c.Err),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
		)...)
	}
	_ = c.bar.Set64(done) // The job matters more than its bar.
}

func (c *Console) barStyle() []progressbar.Option {
	if c.Searching {
		// Rounds differ too much in length for the bar to tell the time left.
		return []progressbar.Option{progressbar.OptionSetDescription("searching"), progressbar.OptionSetPredictTime(false)}
	}
	return []progressbar.Option{
		progressbar.OptionSetItsString("rows"), progressbar.OptionShowIts(), progressbar.OptionShowCount(),
		progressbar.OptionSetSpinnerChangeInterval(0),
	}
}

// EndProgress clears the bar, if there is one, to make way for other text.
func (c *Console) EndProgress() {
	if c.bar != nil {
		_ = c.bar.Finish()
		c.bar = nil
	}
}
