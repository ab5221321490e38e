package sample

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"sync/atomic"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/machine"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// The random streams of a job.
const (
	vertexStream = iota
	edgeStream
	weightedStream
	centreStream
	noiseStream
	regionStream
)

// vertexBytes is the memory of one population, for each vertex.
const vertexBytes = 32

// Blocks returns the block model that a resolved sample job describes. Its edges are drawn as its files are written.
func Blocks(ctx context.Context, j job.Job) (*result.Result, error) {
	if need := int64(j.Vertices) * vertexBytes * int64(1+min(1, j.Periods)); need > machine.Memory() {
		return nil, job.Errorf(job.InsufficientMemory, "%d vertices need about %s, and this machine has %s", j.Vertices, machine.Size(need), machine.Size(machine.Memory()))
	}
	root := seed(j.Seed)
	early := newPopulation(rankVertices(root.child(vertexStream).random(), j.Vertices, j.Groups, *j.Skew), j.Groups)
	late, groups := early, early.groupsByID()
	labels := result.Table{Name: "labels", Rows: j.Vertices, Columns: []result.Column{idColumn, groupColumn("group", groups)}}
	r := &result.Result{}
	r.Summary.Vertices = j.Vertices
	r.Summary.Answer = []string{fmt.Sprintf("%d vertices in %d groups, which labels.csv gives.", j.Vertices, j.Groups)}
	if j.Periods > 0 {
		movers := int(math.Round(*j.Movers * float64(j.Vertices)))
		late = newPopulation(moved(early.vertices, j.Groups, movers), j.Groups)
		labels.Columns = append(labels.Columns, groupColumn("later_group", late.groupsByID()))
		r.Summary.Answer = append(r.Summary.Answer, fmt.Sprintf("The %d vertices with the lowest ids change group at time %d.", movers, j.Periods/2))
	}
	layer := func(name string, stream int, share float64) {
		ends := share * float64(j.EdgeCount) * map[bool]float64{true: 1, false: 2}[j.Directed]
		r.Files = append(r.Files, edgeFile{
			name: name, seed: root.child(stream), periods: j.Periods, weighted: stream == weightedStream,
			early: blockModel{early, j.Directed, ends, *j.Mixing}, late: blockModel{late, j.Directed, ends, *j.Mixing},
			appendID: func(text []byte, id int32) []byte { return strconv.AppendInt(text, int64(id), 10) },
		}.file(ctx, &r.Summary))
	}
	layer("edges.csv", edgeStream, 1)
	if j.Layers > 1 {
		layer("weighted.csv", weightedStream, 0.5)
	}
	r.Tables = []result.Table{covariates(root, j, groups), labels}
	return r, nil
}

// FromPositions returns the graphs that a resolved sample job draws from a model of the given vertices.
func FromPositions(ctx context.Context, j job.Job, ids *graph.IDs, model *DotProduct) *result.Result {
	r := &result.Result{}
	r.Summary.Vertices = ids.Len()
	r.Files = []result.File{edgeFile{
		name: "edges.csv", seed: seed(j.Seed), periods: j.Periods, early: model, late: model,
		appendID: func(text []byte, id int32) []byte { return result.AppendText(text, ids.At(int(id))) },
	}.file(ctx, &r.Summary)}
	return r
}

var idColumn = result.Column{Name: "id", Integer: func(row int) int64 { return int64(row) }}

func groupColumn(name string, groups []int32) result.Column {
	return result.Column{Name: name, Text: func(row int) string { return "g" + strconv.Itoa(int(groups[row])+1) }}
}

// covariates gives each vertex its group's centre plus standard normal noise,
// and a region that is its group's own half of the time and else is random.
func covariates(root seed, j job.Job, groups []int32) result.Table {
	table := result.Table{Name: "covariates", Rows: j.Vertices, Columns: []result.Column{idColumn}}
	random := root.child(centreStream).random()
	for k := range j.Attributes {
		centres, noise := make([]float64, j.Groups), root.child(noiseStream).child(k)
		for g := range centres {
			centres[g] = random.NormFloat64()
		}
		table.Columns = append(table.Columns, result.Column{Name: "z" + strconv.Itoa(k+1), Number: func(row int) float64 {
			return math.Round(1000*(centres[groups[row]]+noise.child(row).normal())) / 1000
		}})
	}
	table.Columns = append(table.Columns, result.Column{Name: "region", Text: func(row int) string {
		region := int(root.child(regionStream).child(row) % seed(2*j.Groups))
		if region >= j.Groups {
			region = int(groups[row])
		}
		return "r" + strconv.Itoa(region+1)
	}})
	return table
}

// normal turns the seed itself into one standard normal number.
func (s seed) normal() float64 { return math.Sqrt2 * math.Erfinv((float64(s>>12)+0.5)/(1<<51)-1) }

// edgeFile is an edge list that is drawn as it is written.
type edgeFile struct {
	name        string
	seed        seed
	early, late network // before the middle period, and from it on
	periods     int     // zero: one draw, with no time column
	weighted    bool
	appendID    func(text []byte, id int32) []byte
}

// file adds the count of edges to the summary's answer, once it is written.
func (f edgeFile) file(ctx context.Context, summary *result.Summary) result.File {
	return result.File{Name: f.name, Write: func(w io.Writer) error {
		edges, err := f.write(ctx, w)
		summary.Answer = append(summary.Answer, fmt.Sprintf("%s has %d edges.", f.name, edges))
		return err
	}}
}

func (f edgeFile) write(ctx context.Context, w io.Writer) (int64, error) {
	header := "source,target"
	if f.weighted {
		header += ",weight"
	}
	if f.periods > 0 {
		header += ",time"
	}
	if _, err := io.WriteString(w, header+"\n"); err != nil {
		return 0, err
	}
	var total atomic.Int64
	cuts := f.early.chunks()
	chunks := len(cuts) - 1
	count := chunks * max(1, f.periods)
	err := parallel.Write(ctx, w, count, func(_, i int, text []byte) ([]byte, error) {
		text, edges := f.appendRows(text, f.seed.child(i).random(), i/chunks, cuts[i%chunks], cuts[i%chunks+1])
		total.Add(edges)
		progress.Report(ctx, progress.Write, float64(i)/float64(count))
		return text, nil
	})
	return total.Load(), err
}

func (f edgeFile) appendRows(text []byte, random *rand.Rand, period, lo, hi int) (_ []byte, edges int64) {
	model, end := f.early, "\n"
	if f.periods > 0 {
		end = "," + strconv.Itoa(period) + "\n"
		if period >= f.periods/2 {
			model = f.late
		}
	}
	edge := func(source, target int32) {
		text = f.appendID(append(f.appendID(text, source), ','), target)
		if f.weighted {
			text = strconv.AppendInt(append(text, ','), 1+int64(3*random.ExpFloat64()), 10)
		}
		text = append(text, end...)
		edges++
	}
	for row := lo; row < hi; row++ {
		model.row(random, row, edge)
	}
	return text, edges
}
