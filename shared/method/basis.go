package method

import (
	"context"
	"encoding/gob"
	"io"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/panel"
	"github.com/graphfuse/graphfuse/shared/raw"
	"github.com/graphfuse/graphfuse/shared/result"
)

// basisFormat is the version of a saved basis: a gob stream of a savedBasis,
// then each part's axes as one raw.Slice[float64] of rows.
const basisFormat = 1

// Scaling is what a later run must know to scale a part as this one did.
type Scaling struct {
	Input, Kind string
	Strengths   []float64  // behind the rows' degree factors, or nil
	Standards   []Standard // of a table's numbers
}

type savedBasis struct {
	Format                      int
	Scale, Transform, Direction string
	Values, Signs               []float64
	Vertices                    []string
	Blocks                      []savedBlock
	Parts                       []savedPart
}

type savedBlock struct {
	Name   string
	Taming Taming
}

// savedPart adds diag(left)·(S + diagonal)·axes − Offset to the positions.
// Its axes are its rows of V·S^−½, times its block's factor and its columns' degree factors.
type savedPart struct {
	Scaling
	Columns []string // nil for the vertices
	Offset  []float64
}

// saveBasis keeps what [run.project] needs. U must not have been scaled.
func (r *run) saveBasis(inputs []*input, d *decomposition) {
	saved := savedBasis{Format: basisFormat, Scale: r.Scale, Transform: r.Transform, Direction: r.Direction, Values: d.Singular, Signs: d.Signs, Vertices: namesOf(r.data.IDs)}
	for _, b := range r.blocks {
		saved.Blocks = append(saved.Blocks, savedBlock{b.inputs[0].name, b.taming})
	}
	var all []panel.Tall
	for _, in := range inputs {
		for _, p := range in.parts {
			axes, described := d.right(r.scaledPart(in, p), -0.5), savedPart{Scaling: p.Scaling}
			r.scaleRows(axes, nil, r.factor(in.block))
			if p.columns != r.data.IDs {
				described.Columns = namesOf(p.columns)
			}
			if p.lessRight != nil {
				described.Offset = panel.Gram([]panel.Panel{vector(r.space(p.columns), p.lessRight)}, axes.Panels...).RawRowView(0)[:axes.Columns]
			}
			r.scaleRows(axes, p.right, 1)
			all, saved.Parts = append(all, r.keep(axes)), append(saved.Parts, described)
		}
	}
	ctx := r.ctx
	r.out.Basis = &result.Basis{Write: func(w io.Writer) error { return writeBasis(ctx, w, &saved, all) }}
}

func writeBasis(ctx context.Context, w io.Writer, saved *savedBasis, all []panel.Tall) error {
	encoder := gob.NewEncoder(w)
	if err := encoder.Encode(saved); err != nil {
		return err
	}
	for _, axes := range all {
		dense, err := result.Gather(ctx, axes)
		if err != nil {
			return err
		}
		if err := encoder.Encode(raw.Slice[float64](dense.Data)); err != nil {
			return err
		}
	}
	return nil
}

func namesOf(ids *graph.IDs) []string {
	names := make([]string, ids.Len())
	for i := range names {
		names[i] = ids.At(i)
	}
	return names
}
