package job

// Sampling describes the random network that a sample job draws.
type Sampling struct {
	Vertices int `json:"vertices,omitempty" kinds:"sample" min:"2" help:"vertices of the block model"`
}
