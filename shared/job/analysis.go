package job

import (
	"cmp"
	"context"
	"time"
)

// The functions from a pair of vectors to the probability of a link.
const (
	LinkLogistic  = "logistic"
	LinkThreshold = "threshold"
)

// What a tune job maximises.
const (
	ObjectiveLabels = "labels"
	ObjectiveLinks  = "links"
)

// Analysis holds the settings of the commands that answer questions.
type Analysis struct {
	Saved string `json:"embedding,omitempty" kinds:"links,cluster,similar,predict,rank,changes" help:"reuse the embedding in this result folder"`

	Top   int    `json:"top,omitempty" kinds:"links,similar,changes" min:"1" max:"1000000" help:"rows to list (default 100 links, 20 similar vertices, 100 vertices a window)"`
	Pairs string `json:"pairs,omitempty" kinds:"links" help:"score the pairs of ids in this file"`
	Link  string `json:"link,omitempty" kinds:"links" choices:"logistic,threshold" help:"from vectors to a probability; threshold is the paper's form (default logistic)"`
	Graph string `json:"graph,omitempty" kinds:"links,rank,tune" help:"name of the graph or layer whose edges are meant (default: the first; of time windows, the last)"`

	Groups int      `json:"groups,omitempty" kinds:"cluster,rank,sample" min:"1" max:"1000" help:"number of groups (cluster and rank choose it when not given)"`
	To     []string `json:"to,omitempty" kinds:"similar" help:"find vertices like this one (repeatable)"`
	Path   []string `json:"path,omitempty" kinds:"rank" help:"two ids: also find the most efficient route between them"`

	Labels string `json:"labels,omitempty" kinds:"predict,tune" help:"table of known values, keyed by id; --target then names its column"`
	Label  string `json:"label,omitempty" kinds:"predict,tune" help:"the column of --labels, for when --target must name a column of the edges"`
	Task   string `json:"task,omitempty" kinds:"predict,tune" choices:"classify,regress" help:"whether the values are classes or amounts (default: text and up to 10 whole numbers are classes)"`

	Positions  string `json:"positions,omitempty" kinds:"compare,sample" help:"latent positions: a result folder, or a table keyed by id"`
	Replicates int    `json:"replicates,omitempty" kinds:"compare,predict" min:"19" max:"100000" help:"bootstrap replicates or permutations behind the p-value (default 199)"`
	Searches   int    `json:"searches,omitempty" kinds:"rank" min:"1" help:"path searches behind betweenness (default: every vertex of a small graph, a sample of a large one)"`

	Objective string `json:"objective,omitempty" kinds:"tune" choices:"labels,links" help:"what the embedding should predict (default labels if there are any, else links)"`
	Budget    string `json:"budget,omitempty" kinds:"tune" help:"time after which no more trials start, such as 20s or 5m (default 1m)"`

	// ObjectiveFunc replaces Objective in Go programs. It scores one trial's
	// embedding, higher being better, and is called from several goroutines.
	ObjectiveFunc func(ctx context.Context, trial Trial) (float64, error) `json:"-"`
}

// Trial is one embedding that a tune job tries. It is valid only during the call that receives it.
type Trial struct {
	Settings Embedding
	IDs      []string
	Vectors  [][]float64 // one for each id
}

// ResolveAnalysis checks the settings that a kind of analysis needs, and returns
// the job with their defaults filled in. Calling it again changes nothing.
func (j Job) ResolveAnalysis() (Job, error) {
	switch j.Kind {
	case Links:
		return j.resolveLinks()
	case Similar:
		j.Top = cmp.Or(j.Top, 20)
		if len(j.To) == 0 {
			return j, Errorf(InvalidJob, "similar needs a vertex to start from: give its id with --to")
		}
	case Rank:
		if n := len(j.Path); n != 0 && n != 2 {
			return j, Errorf(InvalidJob, "path has %d ids: give two, the start and the end", n)
		}
	case Predict:
		j.Replicates = cmp.Or(j.Replicates, 199)
		return j, j.needLabels()
	case Compare:
		j.Replicates = cmp.Or(j.Replicates, 199)
	case Changes:
		j.Top = cmp.Or(j.Top, 100)
	case Tune:
		return j.resolveTune()
	}
	return j, nil
}

func (j Job) resolveLinks() (Job, error) {
	j.Link = cmp.Or(j.Link, LinkLogistic)
	if j.Pairs == "" {
		j.Top = cmp.Or(j.Top, 100)
	} else if j.Top != 0 {
		return j, Errorf(InvalidJob, "links takes --top or --pairs, not both: leave one out")
	}
	return j, nil
}

func (j Job) resolveTune() (Job, error) {
	j.Budget = cmp.Or(j.Budget, "1m")
	if j.TimeBudget() <= 0 {
		return j, Errorf(InvalidJob, "budget is %q: give a time such as 20s, 5m or 1h", j.Budget)
	}
	switch {
	case j.ObjectiveFunc != nil:
		return j, nil
	case j.Labels == "" && j.Objective != ObjectiveLabels:
		j.Objective = ObjectiveLinks
		return j, nil
	case j.Objective == ObjectiveLinks:
		return j, Errorf(InvalidJob, "the objective links uses no labels: leave out --labels or --objective")
	}
	j.Objective = ObjectiveLabels
	return j, j.needLabels()
}

func (j Job) needLabels() error {
	if j.Labels == "" {
		return Errorf(InvalidJob, "%s needs known values: give a table with --labels, and its column with --target", j.Kind)
	}
	return nil
}

// TimeBudget returns Budget as a duration, or zero if it is none.
func (a Analysis) TimeBudget() time.Duration {
	budget, _ := time.ParseDuration(a.Budget)
	return budget
}
