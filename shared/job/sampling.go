package job

import "cmp"

// Sampling describes the random network that a sample job draws.
type Sampling struct {
	Vertices   int      `json:"vertices,omitempty" kinds:"sample" min:"2" max:"1e9" help:"vertices of the block model (default 1000)"`
	EdgeCount  int64    `json:"edges,omitempty" kinds:"sample" min:"1" max:"1e12" help:"expected edges of the first layer in each period; the weighted layer has half as many (default 10 a vertex)"`
	Mixing     *float64 `json:"mixing,omitempty" kinds:"sample" min:"0" max:"1" help:"share of the edges that ignore the groups (default 0.3)"`
	Skew       *float64 `json:"skew,omitempty" kinds:"sample" min:"0" max:"0.9" help:"how heavy the tail of the degrees is, from 0 for none; it follows a power law with exponent 1 + 1/skew (default 0.4)"`
	Layers     int      `json:"layers,omitempty" kinds:"sample" min:"1" max:"2" help:"1 for edges.csv alone, 2 for weighted.csv too (default 2)"`
	Attributes int      `json:"attributes,omitempty" kinds:"sample" min:"1" max:"1000" help:"numeric columns of covariates.csv (default 3)"`
	Periods    int      `json:"periods,omitempty" kinds:"sample" min:"2" max:"10000" help:"draw the network this many times, with a time column"`
	Movers     *float64 `json:"movers,omitempty" kinds:"sample" min:"0" max:"1" help:"share of the vertices that change group halfway through the periods (default 0.1)"`
}

// resolveSampling fills the defaults of a block model, and refuses them beside saved positions.
func (j *Job) resolveSampling() error {
	if j.Positions != "" {
		if j.Sampling != (Sampling{Periods: j.Periods}) || j.Groups != 0 || j.Directed {
			return Errorf(InvalidJob, "--positions sets the whole model: beside it, give only --periods and --seed")
		}
		return nil
	}
	j.Vertices = cmp.Or(j.Vertices, 1000)
	pairs := int64(j.Vertices) * int64(j.Vertices-1) / 2
	j.EdgeCount = cmp.Or(j.EdgeCount, min(10*int64(j.Vertices), (pairs+3)/4))
	j.Groups = cmp.Or(j.Groups, min(4, j.Vertices))
	j.Mixing, j.Skew = cmp.Or(j.Mixing, new(0.3)), cmp.Or(j.Skew, new(0.4))
	j.Layers, j.Attributes = cmp.Or(j.Layers, 2), cmp.Or(j.Attributes, 3)
	if j.Directed {
		pairs *= 2
	}
	switch {
	case j.Groups > j.Vertices:
		return Errorf(InvalidJob, "--groups is %d, which is more than the %d vertices", j.Groups, j.Vertices)
	case j.EdgeCount > pairs:
		return Errorf(InvalidJob, "--edges is %d, but %d vertices have only %d pairs", j.EdgeCount, j.Vertices, pairs)
	case j.Periods > 0:
		j.Movers = cmp.Or(j.Movers, new(0.1))
	case j.Movers != nil:
		return Errorf(InvalidJob, "--movers needs --periods")
	}
	return nil
}
