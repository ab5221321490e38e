package method

import (
	"cmp"
	"context"
	"encoding/gob"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/raw"
	"github.com/graphfuse/graphfuse/shared/result"
)

// reference is a saved result to project onto.
type reference struct {
	savedBasis
	axes      []*result.Dense // of each part
	vertices  []int           // each of today's vertices among the saved ones, or −1
	positions *vectors
}

// readReference reads the job's reference, if it has one, and takes over its settings.
func (t *task) readReference(ctx context.Context) (err error) {
	if t.Reference == "" {
		return nil
	}
	if t.reference, err = t.readBasis(ctx, strings.TrimRight(t.Reference, "/")+"/"+result.BasisFile); err != nil {
		return err
	}
	ref := t.reference
	if t.Scale != "" && t.Scale != ref.Scale || t.Transform != "" && t.Transform != ref.Transform || t.Direction != "" && t.Direction != ref.Direction ||
		t.Dim != 0 && int(t.Dim) != len(ref.Values) || t.BlockWeights != nil {
		return job.Errorf(job.InvalidJob, "%s fixes --dim %d, --scale %s, --transform %s, --direction %s and the block weights: leave them out",
			t.Reference, len(ref.Values), ref.Scale, ref.Transform, ref.Direction)
	}
	t.Scale, t.Transform, t.Direction, t.Dim = ref.Scale, ref.Transform, ref.Direction, job.Dim(len(ref.Values))
	ref.vertices = match(t.data.IDs, graph.NewIDs(ref.Vertices))
	if slices.Max(ref.vertices) < 0 {
		return job.Errorf(job.BadInput, "%s shares no vertex with these inputs: check that the ids are written the same way", t.Reference)
	}
	ref.positions, err = readVectors(ctx, t.env, t.Reference, t.data.IDs)
	return err
}

func (t *task) readBasis(ctx context.Context, uri string) (*reference, error) {
	file, _, err := t.env.Source.Open(ctx, uri)
	if job.CodeOf(err) == job.BadInput {
		return nil, job.Errorf(job.BadInput, "%v: --reference takes a result folder that was made with --save-basis", err)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	ref, decoder := &reference{}, gob.NewDecoder(file)
	err = decoder.Decode(&ref.savedBasis)
	if err == nil && ref.Format != basisFormat {
		return nil, job.Errorf(job.BadInput, "%s has format %d, and this graphfuse reads %d: upgrade it", uri, ref.Format, basisFormat)
	}
	sound := len(ref.Values) > 0
	for i := 0; i < len(ref.Parts) && err == nil; i++ {
		var numbers raw.Slice[float64]
		err = decoder.Decode(&numbers)
		p := ref.Parts[i]
		axes := &result.Dense{N: cmp.Or(len(p.Columns), len(ref.Vertices)), D: len(ref.Values), Data: numbers}
		ref.axes = append(ref.axes, axes)
		sound = sound && len(numbers) == axes.N*axes.D && (p.Strengths == nil || len(p.Strengths) == len(ref.Vertices))
	}
	if err != nil || !sound {
		return nil, cmp.Or(context.Cause(ctx), job.Errorf(job.BadInput, "%s is damaged: save it again with --save-basis", uri))
	}
	return ref, nil
}

// taming returns the saved transform of the block with this name, or else in this place.
func (ref *reference) taming(name string, place int) Taming {
	if named := slices.IndexFunc(ref.Blocks, func(b savedBlock) bool { return b.Name == name }); named >= 0 {
		place = named
	}
	if place >= len(ref.Blocks) {
		return Taming{}
	}
	return ref.Blocks[place].Taming
}

// pair returns each part's saved counterpart: by name where all the names agree, and otherwise in order.
func (ref *reference) pair(parts []*part) ([]int, error) {
	var have, want []string
	byName, inOrder := make([]int, len(parts)), make([]int, len(parts))
	for i, p := range parts {
		have, inOrder[i] = append(have, p.Kind), i
		byName[i] = slices.IndexFunc(ref.Parts, func(saved savedPart) bool { return saved.Input == p.Input && saved.Kind == p.Kind })
	}
	for _, saved := range ref.Parts {
		want = append(want, saved.Kind)
	}
	switch {
	case len(have) == len(want) && !slices.Contains(byName, -1):
		return byName, nil
	case slices.Equal(have, want):
		return inOrder, nil
	}
	return nil, job.Errorf(job.BadInput, "the reference was made from %.300q, and these inputs are %.300q: give the same kinds of input, read the same way", strings.Join(want, ", "), strings.Join(have, ", "))
}

// project places every vertex at A·V·S^−½, with the reference's V, S and scaling.
func (r *run) project(inputs []*input) error {
	var parts []*part
	for _, in := range inputs {
		parts = append(parts, in.parts...)
	}
	counterparts, err := r.reference.pair(parts)
	if err != nil {
		return err
	}
	x, w := r.vertices.NewTall(int(r.Dim)), panel.Set
	ones := r.vertices.LoadPanels(1, func(_, _ int) float64 { return 1 })
	for i, p := range parts {
		saved := r.reference.Parts[counterparts[i]]
		axes := &vectors{r.reference.axes[counterparts[i]], r.reference.vertices}
		if saved.Columns != nil {
			axes.rows = match(p.columns, graph.NewIDs(saved.Columns))
		}
		if err := r.rescale(p, saved, axes.rows); err != nil {
			return err
		}
		m := r.load(p)
		loaded := axes.load(m.Columns(), x.Columns)
		for k := range x.Panels {
			m.Apply(x.Panels[k], loaded.Panels[k], w)
		}
		panel.Free(loaded.Panels...)
		if w = w.Then(); saved.Offset != nil {
			panel.Combine(x.Panels, ones, mat.NewDense(1, len(saved.Offset), saved.Offset), panel.Add(-1))
		}
	}
	r.out.Positions, r.out.Values, r.out.Signs, r.out.Drift = r.keep(x), r.reference.Values, r.reference.Signs, r.drift(x)
	return nil
}

// rescale gives a part its saved scaling. A vertex that had no edge then gets a degree factor from today's strength.
func (r *run) rescale(p *part, saved savedPart, columns []int) error {
	p.right, p.lessLeft, p.lessRight = nil, nil, nil // the axes and the offset hold them
	if saved.Strengths != nil {
		strengths := slices.Clone(p.strengths)
		for v, old := range r.reference.vertices {
			if old >= 0 && saved.Strengths[old] > 0 {
				strengths[v] = saved.Strengths[old]
			}
		}
		p.left = DegreeFactors(strengths, meanOf(saved.Strengths))
	}
	for old, standard := range saved.Standards {
		c := slices.Index(columns, old)
		if c < 0 {
			return job.Errorf(job.BadInput, "%s has no numeric column %q, which the reference was made with: add it", p.Input, saved.Columns[old])
		}
		p.Standards[c] = standard
	}
	return nil
}

// drift returns ‖X − X₀‖ / ‖X₀‖ over the vertices that the reference has.
func (r *run) drift(x panel.Tall) *float64 {
	before := r.reference.positions
	var moved, size float64
	for v, row := range rowsOf(x.Gather()) {
		if before.rows[v] >= 0 && before.D == len(row) {
			for c, was := range before.Row(before.rows[v]) {
				moved, size = moved+(row[c]-was)*(row[c]-was), size+was*was
			}
		}
	}
	if size == 0 {
		return nil
	}
	return new(math.Sqrt(moved / size))
}
