package job

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress returns a bar of rows, which draws only on a terminal. A total of −1 gives a spinner.
func (c *Console) progress(total int64) *progressbar.ProgressBar {
	file, isFile := c.Err.(*os.File)
	return progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(!c.Quiet && isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(c.Err),
		progressbar.OptionSetItsString("rows"),
		progressbar.OptionShowIts(),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish(),
	)
}
