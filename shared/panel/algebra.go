package panel

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfuse/graphfuse/shared/kernel"
	"github.com/graphfuse/graphfuse/shared/shard"
)

// Width is the columns in a panel.
const Width = kernel.Width

// Count returns how many panels hold this many columns.
func Count(columns int) int { return kernel.Panels(columns) }

// Write says how a result meets what its destination holds.
type Write struct {
	Alpha float64 // multiplies the result
	Keep  bool    // add to the destination
}

// Set overwrites the destination.
var Set = Write{Alpha: 1}

// Add adds alpha times the result to the destination.
func Add(alpha float64) Write { return Write{Alpha: alpha, Keep: true} }

// Times returns w with its result multiplied by factor.
func (w Write) Times(factor float64) Write { return Write{w.Alpha * factor, w.Keep} }

// Then returns the write for a further term of the same sum.
func (w Write) Then() Write { return Add(w.Alpha) }

// Gram returns leftᵀ · right.
func Gram(left []Panel, right ...Panel) *mat.Dense {
	// Each block returns a copy, so a wide result is gathered a few panels at a time.
	const mostTiles = 1024
	s, step := left[0].Space.Session, max(1, mostTiles/len(right))
	var results []float64
	for part := range slices.Chunk(left, step) {
		s.queue(shard.Task{Gram: &shard.Gram{Left: byLayer(part), Right: byLayer(right)}})
		s.pending.Results = len(part) * len(right) * Width * Width
		results = append(results, s.flush()...)
	}
	return mat.NewDense(len(left)*Width, len(right)*Width, results)
}

// Combine writes src · m to dst, which may overlap src. Where m is smaller than the panels, zeros fill it out.
func Combine(dst, src []Panel, m mat.Matrix, w Write) {
	padded := mat.NewDense(len(src)*Width, len(dst)*Width, nil)
	padded.Copy(m)
	if w.Alpha != 1 {
		padded.Scale(w.Alpha, padded)
	}
	targets := byLayer(dst)
	task := &shard.Combine{Dst: targets, Src: byLayer(src), Coefficients: padded.RawMatrix().Data, Keep: w.Keep}
	dst[0].Space.queue(shard.Task{Combine: task}, slices.Concat(targets...)...)
}

// ScaleColumns multiplies each column by its factor, in place. Columns past the factors become zero.
func ScaleColumns(panels []Panel, factors []float64) {
	for i := range panels {
		Combine(panels[i:i+1], panels[i:i+1], Diagonal(factors, i), Set)
	}
}

// Diagonal returns the 8 × 8 diagonal matrix of the values that belong to panel i.
func Diagonal(values []float64, i int) *mat.DiagDense {
	own := make([]float64, Width)
	copy(own, values[min(len(values), i*Width):])
	return mat.NewDiagDense(Width, own)
}

// Scale writes src to dst, with each row multiplied by its factor. The zero Column is all ones.
func Scale(dst, src Panel, factors Column, w Write) {
	for l, id := range dst.layers {
		dst.Space.queue(shard.Task{Scale: &shard.Scale{Dst: id, Src: src.layers[l], Factors: factors.id, Alpha: w.Alpha, Keep: w.Keep}}, id)
	}
}

// Copy writes src to dst.
func Copy(dst, src Panel, w Write) { Scale(dst, src, Column{}, w) }

// Multiply multiplies dst by src, term by term.
func Multiply(dst, src Panel) {
	dst.Space.queue(shard.Task{Multiply: &shard.Multiply{Dst: dst.layers[0], Src: src.layers[0]}}, dst.layers[0])
}

// Product is a sparse matrix with a diagonal added, and its rows then scaled.
type Product struct {
	Matrix            Matrix
	Diagonal, Factors Column // optional
	Distance          bool   // take |src[j] − src[i]| in place of src[j], for row i
}

// Apply writes p · src to dst, which must be another panel.
func (p Product) Apply(dst, src Panel, w Write) {
	dst.Space.readAcross(src.layers[0])
	dst.Space.queue(shard.Task{Product: &shard.Product{
		Dst: dst.layers[0], Matrix: p.Matrix.id, Diagonal: p.Diagonal.id, Factors: p.Factors.id,
		Alpha: w.Alpha, Keep: w.Keep, Distance: p.Distance,
	}}, dst.layers[0])
}

// Fold sets each row of dst to the termwise product, or with spread the range, of the rows of src that m lists for it.
func Fold(dst Panel, m Matrix, src Panel, spread bool) {
	dst.Space.readAcross(src.layers[0])
	dst.Space.queue(shard.Task{Fold: &shard.Fold{Dst: dst.layers[0], Matrix: m.id, Range: spread}}, dst.layers[0])
}

// Zeros returns a panel of zeros.
func (sp *Space) Zeros() Panel {
	p := sp.NewPanel()
	ScaleColumns([]Panel{p}, nil)
	return p
}

// Uniform returns a panel of numbers between 0 and 1 that depend only on the stream and each row's key.
func (sp *Space) Uniform(stream uint64) Panel { return sp.random(stream, false) }

// Normal is [Space.Uniform] for standard normal numbers.
func (sp *Space) Normal(stream uint64) Panel { return sp.random(stream, true) }

func (sp *Space) random(stream uint64, normal bool) Panel {
	keys, p := sp.base.loadKeys(), sp.NewPanel()
	for l, id := range p.layers {
		sp.queue(shard.Task{Random: &shard.Random{Dst: id, Keys: keys, Stream: kernel.Mix(stream) + uint64(l), Normal: normal}}, id)
	}
	return p
}

// Times returns t · m.
func (t Tall) Times(m mat.Matrix) Tall {
	_, columns := m.Dims()
	product := t.Panels[0].Space.NewTall(columns)
	Combine(product.Panels, t.Panels, m, Set)
	return product
}

// Cross returns tᵀ · other.
func (t Tall) Cross(other Tall) *mat.Dense {
	return Gram(t.Panels, other.Panels...).Slice(0, t.Columns, 0, other.Columns).(*mat.Dense)
}

// Join returns the matrices side by side, and frees them.
func Join(parts ...Tall) Tall {
	if len(parts) == 1 {
		return parts[0]
	}
	var joined Tall
	for _, part := range parts {
		for i, p := range part.Panels {
			joined.appendColumns(p, min(Width, part.Columns-i*Width))
		}
	}
	return joined
}

// appendColumns takes over a panel's leading columns, shifting them if t's last panel has room.
func (t *Tall) appendColumns(p Panel, columns int) {
	used := t.Columns % Width
	t.Columns += columns
	t.Panels = append(t.Panels, p)
	if used == 0 {
		return
	}
	shift := mat.NewDense(2*Width, 2*Width, nil)
	for c := range used {
		shift.Set(c, c, 1)
	}
	for c := range columns {
		shift.Set(Width+c, used+c, 1)
	}
	pair := t.Panels[len(t.Panels)-2:]
	Combine(pair, pair, shift, Set)
	if len(t.Panels) > Count(t.Columns) {
		Free(p)
		t.Panels = t.Panels[:len(t.Panels)-1]
	}
}
