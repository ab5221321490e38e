package shard

import "github.com/graphfuse/graphfuse/shared/raw"

// Step is a list of tasks that every block runs in order.
type Step struct {
	// What to make before the tasks, and to drop after them.
	Spaces []Space    `msgpack:",omitempty"`
	Panels []NewPanel `msgpack:",omitempty"`
	Drop   []ID       `msgpack:",omitempty"`

	// Source is the one panel that the tasks read across blocks. Its Version
	// changes whenever it is written, so that a host can keep its copy.
	Source  ID
	Version int

	Tasks   []Task
	Results int // numbers that the tasks return
}

// Space gives block b rows Bounds[b] to Bounds[b+1]−1.
type Space struct {
	ID     ID
	Bounds []int
}

// NewPanel is a panel of zeros.
type NewPanel struct{ ID, Space ID }

// Task has exactly one field set.
type Task struct {
	Product  *Product  `msgpack:",omitempty"`
	Fold     *Fold     `msgpack:",omitempty"`
	Scale    *Scale    `msgpack:",omitempty"`
	Multiply *Multiply `msgpack:",omitempty"`
	Gram     *Gram     `msgpack:",omitempty"`
	Combine  *Combine  `msgpack:",omitempty"`
	Random   *Random   `msgpack:",omitempty"`
}

// Product is a [kernel.Product] of Matrix and the step's source.
// With Diagonal or Distance, the source and Dst share a space.
type Product struct {
	Dst, Matrix       ID
	Diagonal, Factors ID // optional columns
	Alpha             float64
	Keep, Distance    bool
}

// Fold sets each row of Dst to the termwise product of the source's rows that
// Matrix lists for it, or with Range to their largest less their smallest.
type Fold struct {
	Dst, Matrix ID
	Range       bool
}

// Scale sets Dst to Alpha · Factors ∘ Src, added to what was there if Keep is set.
type Scale struct {
	Dst, Src, Factors ID
	Alpha             float64
	Keep              bool
}

// Multiply multiplies Dst by Src, term by term.
type Multiply struct{ Dst, Src ID }

// Gram adds Σ Left[l]ᵀ · Right[l] over the layers l to the results, row by row.
type Gram struct{ Left, Right [][]ID }

// Combine sets Dst[l] to Src[l] · Coefficients in each layer l, added to what was there if Keep is set.
type Combine struct {
	Dst, Src     [][]ID
	Coefficients raw.Slice[float64] // row by row
	Keep         bool
}

// Random fills Dst with numbers that depend only on Stream and each row's key:
// uniform between 0 and 1, or standard normal.
type Random struct {
	Dst, Keys ID
	Stream    uint64
	Normal    bool
}
