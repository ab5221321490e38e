package coordinator_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"

	"github.com/graphfuse/graphfuse/coordinator"
	"github.com/graphfuse/graphfuse/shared/job"
)

// Two triangles, in memory. Dot products of the vectors say who is joined.
func ExampleRun() {
	var j job.Job
	j.Graphs = []job.Input{{Edges: &job.Edges{
		IDs:    []string{"a", "b", "c", "x", "y", "z"},
		Source: []int{0, 1, 2, 3, 4, 5},
		Target: []int{1, 2, 0, 4, 5, 3},
	}}}
	j.Dim, j.Scale = 2, job.ScaleNone

	made, err := coordinator.Run(context.Background(), j)
	if err != nil {
		log.Fatal(err)
	}
	a, b, x := made.Embedding.Vector("a"), made.Embedding.Vector("b"), made.Embedding.Vector("x")
	fmt.Printf("singular values %.1f\n", made.Summary.Values)
	fmt.Println("a with b:", floats.Dot(a, b) > 0.5)
	fmt.Println("a with x:", floats.Dot(a, x) > 0.5)
	// Output:
	// singular values [2.4 2.4]
	// a with b: true
	// a with x: false
}
