package worker_test

import (
	"context"
	"fmt"
	"log"

	"github.com/graphfuse/graphfuse/coordinator/remote"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/worker"
)

// A job on two workers, whose tasks and panels travel over NATS within this process.
func ExampleStartPool() {
	ctx := context.Background()
	var j job.Job
	j.Graphs = []job.Input{{Edges: &job.Edges{Source: []int{0, 1, 2}, Target: []int{1, 2, 0}}}}
	j.Dim, j.Scale, j.Blocks = 1, job.ScaleNone, 2

	pool, err := worker.StartPool(ctx, 2)
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()
	made, err := remote.New(pool).Run(ctx, j)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%.2f on %d workers\n", made.Summary.Values, made.Summary.Workers)
	// Output: [3.00] on 2 workers
}
