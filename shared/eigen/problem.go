package eigen

import (
	"errors"
	"math"

	"github.com/graphfuse/graphfuse/shared/panel"
)

const width = panel.Width

// ErrPrecision means that float32 cannot reach the tolerance, and float64 may.
var ErrPrecision = errors.New("eigen: float32 is not enough")

// Operator is a symmetric matrix whose norm is within a few orders of 1.
type Operator interface {
	// Apply writes the matrix times src to dst, which is another panel.
	Apply(dst, src panel.Panel, w panel.Write)
	// Cost is the time of one Apply, in nominal nanoseconds.
	Cost() float64
}

// Kind says which eigenvalues λ are wanted, and what singular value σ each stands for.
type Kind int

// The kinds.
const (
	Squares   Kind = iota // the operator is A·Aᵀ: the largest, and σ = √λ
	Symmetric             // the operator is A: the largest in size, and σ = |λ|
	Positive              // the largest positive ones, and σ = λ
)

// Problem asks for Count eigenpairs.
type Problem struct {
	Operator Operator
	Space    *panel.Space
	Kind     Kind
	Count    int
	// Tol bounds ‖A·Aᵀu − σ²u‖ / max(σ², 10⁻⁸σ₁²), or for Positive ‖A·u − λu‖ / max(λ, 10⁻⁸λ₁).
	Tol  float64
	Seed uint64

	// Cancelled is the squared norm of any terms that cancel inside the operator, as centring does.
	// Their rounding errors must not be taken for small eigenvalues.
	Cancelled float64
	// Verifier, if set, gives the operator for each check of the true residuals, which can then measure more.
	Verifier func() Operator
	// Choose, if set, is shown rough values of all Count σ and says how many to keep.
	Choose func(singular []float64) int
	// Checkpoints, if set, is offered the solver's state at each restart.
	Checkpoints Checkpoints
}

// Checkpoints keeps the state of one solve.
type Checkpoints interface {
	// Offer may store the state and panels.
	Offer(state any, panels []panel.Panel) error
	// Restore fills state and returns its panels, or returns none.
	Restore(state any, space *panel.Space) ([]panel.Panel, error)
}

// Solution is the leading eigenpairs. Past the operator's rank, vectors and values are zero.
type Solution struct {
	Vectors  panel.Tall // orthonormal
	Singular []float64  // descending
	Signs    []float64  // of the eigenvalues
	Scree    []float64  // what Choose was shown
	Residual float64    // the largest, as Tol measures it
}

// size orders eigenvalues, most wanted first.
func (k Kind) size(value float64) float64 {
	if k == Symmetric {
		return math.Abs(value)
	}
	return value
}

func (k Kind) singular(value float64) float64 {
	if k == Squares {
		return math.Sqrt(max(0, value))
	}
	return max(0, k.size(value))
}

// unit returns the ‖A·u − λu‖ that amounts to a relative residual of 1, given the first eigenvalue.
func (k Kind) unit(value, first float64) float64 {
	if k == Symmetric {
		// A²u − λ²u = (A + λ)(Au − λu), and the residual lies where |A| ≤ |λ|.
		return max(math.Abs(value), 1e-4*math.Abs(first)) / 2
	}
	return max(math.Abs(value), 1e-8*first)
}

// BasisPanels returns the most panels that a solve for count pairs holds.
func BasisPanels(count int) int { return basisLimit(count) + 3 }

// basisLimit is the panels in a full basis. More would save few products, and cost as much in orthogonalising.
func basisLimit(count int) int { return max(2*panel.Count(count), panel.Count(count)+9) }
