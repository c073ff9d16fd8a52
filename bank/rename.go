package bank

import "fmt"

// Rename gives a channel another name, which later checkpoints have. The bank must have been given [Config.Names].
func (b *Bank) Rename(channel int, name string) error {
	return b.use(func() error {
		if channel < 0 || channel >= len(b.config.Names) {
			return fmt.Errorf("channel %d is not among the bank's %d named channels", channel, len(b.config.Names))
		}
		b.config.Names[channel] = name
		return nil
	})
}
