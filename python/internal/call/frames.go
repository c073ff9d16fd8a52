package call

import (
	"github.com/rffbank/rffbank/internal/job"
	"github.com/rffbank/rffbank/recording"
)

// inspect replies with the input's channels and rate, by the rules of a table.
func (c *Call) inspect(o job.Options) error {
	in, err := recording.Open(o.Input, o.Read)
	if err != nil {
		return err
	}
	defer in.Close()
	c.listener.change(func(r *Reply) { r.Input = new(in.Info()) })
	return nil
}

// follow writes the rows that come after the input's last, for the sake of their times. It runs no filter.
func follow(s job.Spec) error {
	in, err := recording.Open(s.Input, s.Read)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := recording.Create(s.Output, in, recording.WriteOptions{Ahead: s.Ahead})
	if err != nil {
		return err
	}
	defer out.Abort()
	block := in.NewBlock(int(in.Info().Rows))
	if err = in.Read(block); err == nil {
		err = out.Write(block, block.Data)
	}
	if err == nil {
		err = out.WriteAhead(make([]float32, s.Ahead*block.Channels))
	}
	if err == nil {
		_, err = out.Commit()
	}
	return err
}
