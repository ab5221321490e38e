package method

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/zeebo/xxh3"
	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/shared/eigen"
	"github.com/graphfuse/graphfuse/shared/panel"
)

// checkpointFormat is part of a checkpoint's name, so that another release's is passed over.
const checkpointFormat = 1

// checkpointPause returns the time until the next checkpoint, given how long the last one took.
var checkpointPause = func(took time.Duration) time.Duration { return max(20*time.Second, 10*took) }

// checkpoint keeps one solve in the job's [Checkpoints]: in MessagePack the
// operator's fingerprint, the solver's state and a count, and then that many raw panels.
type checkpoint struct {
	*run
	problem eigen.Problem
	name    string
	due     time.Time
}

func (r *run) checkpoints(problem eigen.Problem) eigen.Checkpoints {
	if r.env.Checkpoints == nil {
		return nil
	}
	// The first and last ids tell a file whose rows have been reordered.
	ids := r.data.IDs
	solve := fmt.Sprint(checkpointFormat, r.solves, r.session.Double(), problem.Count, problem.Tol, problem.Seed, problem.Choose == nil,
		problem.Space.Rows(), problem.Operator.Cost(), r.Method, r.Scale, r.BlockWeights, ids.At(0), ids.At(ids.Len()-1))
	return &checkpoint{r, problem, fmt.Sprintf("solve-%x", xxh3.HashString(solve)), time.Now().Add(checkpointPause(0))}
}

// fingerprint tells operators apart by what they do to a fixed panel.
func (c *checkpoint) fingerprint() []float64 {
	probe, image := c.problem.Space.Normal(0), c.problem.Space.NewPanel()
	defer panel.Free(probe, image)
	c.problem.Operator.Apply(image, probe, panel.Set)
	return panel.Gram([]panel.Panel{probe}, image).RawMatrix().Data
}

// Offer saves the solve if it is time to.
func (c *checkpoint) Offer(state any, panels []panel.Panel) error {
	start := time.Now()
	if start.Before(c.due) {
		return nil
	}
	err := c.env.Checkpoints.Save(c.ctx, c.name, func(w io.Writer) error {
		err := msgpack.NewEncoder(w).EncodeMulti(c.fingerprint(), state, len(panels))
		for i := 0; i < len(panels) && err == nil; i++ {
			err = panels[i].Save(w)
		}
		return err
	})
	c.due = time.Now().Add(checkpointPause(time.Since(start)))
	return err
}

// Restore loads the last checkpoint of this very operator. One that cannot be read is as good as none.
func (c *checkpoint) Restore(state any, space *panel.Space) ([]panel.Panel, error) {
	file, err := c.env.Checkpoints.Open(c.ctx, c.name)
	if file == nil {
		return nil, err
	}
	defer file.Close()
	var saved []float64
	var count int
	reader := bufio.NewReader(file) // the decoder then reads no further than it must
	decoder, now := msgpack.NewDecoder(reader), c.fingerprint()
	if decoder.Decode(&saved) != nil || len(saved) != len(now) || floats.Distance(saved, now, 2) > 1e-5*floats.Norm(now, 2) || decoder.DecodeMulti(state, &count) != nil {
		return nil, c.session.Err()
	}
	panels := space.NewPanels(count)
	for _, p := range panels {
		if p.Restore(reader) != nil {
			panel.Free(panels...)
			return nil, c.session.Err()
		}
	}
	return panels, c.session.Err()
}
