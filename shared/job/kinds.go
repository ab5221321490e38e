package job

// Kind is what a job does. Each kind is also a command.
type Kind string

// The kinds.
const (
	Embed   Kind = "embed"
	Align   Kind = "align"
	Sample  Kind = "sample"
	Inspect Kind = "inspect"
	Links   Kind = "links"
	Cluster Kind = "cluster"
	Similar Kind = "similar"
	Predict Kind = "predict"
	Rank    Kind = "rank"
	Compare Kind = "compare"
	Changes Kind = "changes"
	Tune    Kind = "tune"
)

// Resolve checks the job and returns it with its defaults filled in.
func (j Job) Resolve() (Job, error) {
	if j.Kind == "" {
		j.Kind = Embed
	}
	j.Embedding = j.WithDefaults(len(j.Covariates)+len(j.Features) > 0)
	return j, nil
}
