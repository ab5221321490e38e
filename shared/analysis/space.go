package analysis

import (
	"cmp"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
)

// space is the embeddings that tune may try.
type space struct {
	data     *graph.Dataset
	fixed    job.Embedding // what the user set
	proposed map[string]bool
}

// mostDim bounds the dimensions that are tried: a power of two up to half the vertices.
func (sp *space) mostDim() job.Dim {
	return min(256, job.Dim(1)<<bits.Len(uint(sp.data.IDs.Len()/4)))
}

func (sp *space) anyGraph(is func(graph.Graph) bool) bool {
	return slices.ContainsFunc(sp.data.Graphs, is)
}

// starts returns a sound setting of each method, the most promising first.
func (sp *space) starts() []solve {
	const mostForMDS = 1000 // vertices
	starts := []job.Embedding{{Method: cmp.Or(sp.fixed.Method, job.Joint), Dim: 64}}
	add := func(when bool, e job.Embedding) {
		if when {
			starts = append(starts, e)
		}
	}
	attributes, graphs := sp.data.HasAttributes(), len(sp.data.Graphs)
	add(attributes, job.Embedding{Method: job.Centroid, Dim: 32, Rounds: 16, Keep: 0.1, Unit: true})
	add(attributes, job.Embedding{Method: job.Centroid, Dim: 32})
	add(attributes, job.Embedding{Method: job.Centroid, Dim: 64, Vectors: job.VectorsBoth})
	add(!attributes, job.Embedding{Method: job.Centroid, Dim: 128})
	add(method.Blocks(sp.data) > 1, job.Embedding{Method: job.Separate, Dim: 16})
	add(sp.data.Columns != nil, job.Embedding{Method: job.Correspondence, Dim: 16})
	for _, name := range []string{job.Omnibus, job.MASE, job.Aligned} {
		add(graphs > 1 && sp.data.Columns == nil, job.Embedding{Method: name, Dim: 8})
	}
	add(sp.data.Columns == nil && graphs*sp.data.IDs.Len() <= mostForMDS, job.Embedding{Method: job.MDS, Dim: 8})
	return sp.propose(starts)
}

// around returns the settings that differ from e in one thing, and have not been proposed.
func (sp *space) around(e job.Embedding) []solve {
	var near []job.Embedding
	vary := func(when bool, change func(e *job.Embedding)) {
		if other := e; when {
			other.BlockWeights = slices.Clone(e.BlockWeights)
			change(&other)
			near = append(near, other)
		}
	}
	centroid := e.Method == job.Centroid
	smooths := centroid && e.Combine == "mean"
	vary(true, func(e *job.Embedding) { e.Dim *= 2 })
	vary(e.Dim > 2, func(e *job.Embedding) { e.Dim /= 2 })
	for _, transform := range []string{"none", "log", "rank"} {
		vary(sp.anyGraph(func(g graph.Graph) bool { return g.Out.Weighted() }), func(e *job.Embedding) { e.Transform = transform })
	}
	vary(smooths && e.Rounds <= 32, func(e *job.Embedding) { e.Rounds *= 2 })
	vary(smooths && e.Rounds > 1, func(e *job.Embedding) { e.Rounds /= 2 })
	vary(smooths && e.Keep < 0.4, func(e *job.Embedding) { e.Keep = max(0.05, 2*e.Keep) })
	vary(smooths && e.Keep > 0.05, func(e *job.Embedding) { e.Keep /= 2 })
	vary(smooths && e.Keep == 0.05, func(e *job.Embedding) { e.Keep = 0 })
	vary(smooths && e.Vectors != job.VectorsRandom, func(e *job.Embedding) { e.Unit = !e.Unit })
	for block, blocks := 0, method.Blocks(sp.data); block < blocks && blocks > 1 && blocks <= mostWeighed; block++ {
		for _, factor := range []float64{2, 0.5} {
			vary((e.Method == job.Joint || e.Method == job.Separate) && (blocks > 2 || block == 1), func(e *job.Embedding) {
				if e.BlockWeights == nil {
					e.BlockWeights = slices.Repeat([]float64{1}, blocks)
				}
				e.BlockWeights[block] = min(heaviest, max(1.0/heaviest, factor*e.BlockWeights[block]))
				if slices.Min(e.BlockWeights) == slices.Max(e.BlockWeights) {
					e.BlockWeights = nil
				}
			})
		}
	}
	for _, scale := range []string{job.ScaleDegree, job.ScaleSpectral} {
		vary(e.Method != job.MDS && (!centroid || e.Vectors != job.VectorsRandom), func(e *job.Embedding) { e.Scale = scale })
	}
	for _, direction := range []string{"both", "out", "in"} {
		vary(e.Direction != "" && sp.anyGraph(func(g graph.Graph) bool { return g.Shape == graph.Directed }), func(e *job.Embedding) { e.Direction = direction })
	}
	return sp.propose(near)
}

const (
	mostWeighed = 8 // inputs whose weights are searched
	heaviest    = 4 // block weight, and the inverse of the lightest
)

// propose turns settings into the solves that are new.
func (sp *space) propose(candidates []job.Embedding) (solves []solve) {
	for _, e := range candidates {
		e.Dim = min(e.Dim, sp.mostDim())
		e, ok := sp.fix(e)
		if !ok || !sp.isNew(e) {
			continue
		}
		one := solve{Settings: e}
		for smaller := e; e.Method == job.Joint && sp.fixed.Dim == 0 && smaller.Dim >= 4; {
			if smaller.Dim /= 2; sp.isNew(smaller) {
				one.Smaller = slices.Insert(one.Smaller, 0, smaller.Dim)
			}
		}
		solves = append(solves, one)
	}
	return solves
}

func (sp *space) isNew(e job.Embedding) bool {
	key := flagsOf(e)
	seen := sp.proposed[key]
	sp.proposed[key] = true
	return !seen
}

// fix lays the user's settings over a candidate, and reports whether they suit its method.
func (sp *space) fix(e job.Embedding) (job.Embedding, bool) {
	suits := (sp.fixed.Method == "" || sp.fixed.Method == e.Method) && (sp.fixed.CombineFunc == nil || e.Method == job.Centroid)
	for field, value := range reflect.ValueOf(sp.fixed).Fields() {
		if !value.IsZero() {
			methods, some := field.Tag.Lookup("methods")
			suits = suits && (!some || slices.Contains(strings.Split(methods, ","), e.Method))
			reflect.ValueOf(&e).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
	return e.WithDefaults(sp.data.HasAttributes()), suits
}

// flagsOf returns the flags that give these settings, without those that the method assumes.
func flagsOf(e job.Embedding) string {
	assumed := job.Embedding{Method: e.Method, Scale: e.Scale}.WithDefaults(false)
	assumed.Method, assumed.Scale, assumed.Vectors, assumed.Rounds = "", job.ScaleDegree, "", 0
	var flags []string
	for field, value := range reflect.ValueOf(e).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" || value.IsZero() || value.Comparable() && value.Equal(reflect.ValueOf(assumed).FieldByIndex(field.Index)) {
			continue
		}
		flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-"))
		if weights, ok := value.Interface().([]float64); ok {
			flags = append(flags, joinNumbers(weights))
		} else if value.Kind() != reflect.Bool {
			flags = append(flags, fmt.Sprint(value))
		}
	}
	return strings.Join(flags, " ")
}

func joinNumbers(values []float64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ",")
}
