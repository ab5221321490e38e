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

// The tasks of a model.
const (
	Classify = "classify"
	Regress  = "regress"
)

// What a tune job maximises.
const (
	ObjectiveLabels = "labels"
	ObjectiveLinks  = "links"
)

// Analysis holds the settings of the commands that answer questions.
type Analysis struct {
	Saved string `json:"embedding,omitempty" path:"yes" kinds:"links,cluster,similar,predict,rank,changes" help:"reuse the embedding in this result folder"`

	Top   int    `json:"top,omitempty" kinds:"links,similar,rank,changes" min:"1" max:"1000000" help:"rows to list (default 100 links, 20 similar vertices, 100,000 ranked edges, 100 changed vertices a window)"`
	Pairs string `json:"pairs,omitempty" path:"yes" kinds:"links" help:"score the pairs of ids in this file"`
	Link  string `json:"link,omitempty" kinds:"links" choices:"logistic,threshold" help:"from vectors to a probability; threshold is the paper's form (default logistic)"`
	Graph string `json:"graph,omitempty" kinds:"links,rank,tune" help:"name of the graph or layer whose edges are meant (default: for links the first, or its last window; for rank all)"`

	Groups int      `json:"groups,omitempty" kinds:"cluster,rank,sample" min:"1" max:"1000" help:"number of groups (cluster and rank choose it when not given)"`
	To     []string `json:"to,omitempty" words:"yes" kinds:"similar" help:"find vertices like this one (repeatable)"`
	Path   []string `json:"path,omitempty" words:"yes" kinds:"rank" help:"two ids: also find the most efficient route between them"`

	Labels string `json:"labels,omitempty" path:"yes" kinds:"predict,tune" help:"table of known values, keyed by id; --target then names its column"`
	Task   string `json:"task,omitempty" kinds:"predict,tune" choices:"classify,regress" help:"whether the values are classes or amounts (default: text and up to 10 whole numbers are classes)"`

	Positions  string `json:"positions,omitempty" path:"yes" kinds:"compare,sample" help:"latent positions: a result folder, or a table keyed by id"`
	Replicates int    `json:"replicates,omitempty" kinds:"compare,predict" min:"19" max:"100000" help:"random replicates behind the p-value (default 199)"`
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

// defaultTop is how many rows each kind lists.
var defaultTop = map[Kind]int{Links: 100, Similar: 20, Rank: 100_000, Changes: 100}

func (a *Analysis) defaults(j Job) {
	if a.Pairs == "" {
		a.Top = cmp.Or(a.Top, defaultTop[j.Kind])
	}
	switch j.Kind {
	case Links:
		a.Link = cmp.Or(a.Link, LinkLogistic)
	case Predict, Compare:
		a.Replicates = cmp.Or(a.Replicates, 199)
	case Tune:
		a.Budget = cmp.Or(a.Budget, "1m")
		if a.Labels != "" && a.ObjectiveFunc == nil {
			a.Objective = cmp.Or(a.Objective, ObjectiveLabels)
		} else if a.ObjectiveFunc == nil {
			a.Objective = cmp.Or(a.Objective, ObjectiveLinks)
		}
	}
}

func (a *Analysis) check(j Job) error {
	switch {
	case a.Pairs != "" && a.Top != 0:
		return Errorf(InvalidJob, "links takes --top or --pairs, not both: leave one out")
	case j.Kind == Similar && len(a.To) == 0:
		return Errorf(InvalidJob, "similar needs a vertex to start from: give its id with --to")
	case len(a.Path) != 0 && len(a.Path) != 2:
		return Errorf(InvalidJob, "--path takes two ids, the start and the end, and has %d", len(a.Path))
	case a.Labels == "" && (j.Kind == Predict || a.Objective == ObjectiveLabels):
		return Errorf(InvalidJob, "%s needs known values: give a table with --labels, and its column with --target", j.Kind)
	case a.Labels != "" && j.Target == "":
		return Errorf(InvalidJob, "%s needs to know which column of %s to predict: name it with --target", j.Kind, a.Labels)
	case a.Labels != "" && a.Objective == ObjectiveLinks:
		return Errorf(InvalidJob, "the objective links uses no labels: leave out --labels or --objective")
	case j.Kind == Tune && a.TimeBudget() <= 0:
		return Errorf(InvalidJob, "budget is %q: give a time such as 20s, 5m or 1h", a.Budget)
	}
	return nil
}

// TimeBudget returns Budget as a duration, or zero if it is none.
func (a *Analysis) TimeBudget() time.Duration {
	budget, _ := time.ParseDuration(a.Budget)
	return budget
}
