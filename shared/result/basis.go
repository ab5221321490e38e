package result

import "io"

// BasisFile is the name of a saved [Basis] in a result folder.
const BasisFile = "basis.gob"

// Basis writes a result's right singular vectors and scaling.
type Basis struct {
	Write func(w io.Writer) error
}
