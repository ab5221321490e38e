package result

import "github.com/graphfuse/graphfuse/shared/job"

// Findings are an analysis's single figures in summary.json.
type Findings struct {
	// Score is measured on data that the fit did not see, and Measure names it:
	// accuracy, r2, auc, or objective for a Go function.
	Score   *float64 `json:"score,omitempty"`
	Measure string   `json:"measure,omitempty"`
	// Baseline is the score of always guessing the commonest class.
	Baseline *float64 `json:"baseline,omitempty"`
	// CovariatesScore is the score without the graphs.
	CovariatesScore *float64 `json:"covariates_score,omitempty"`
	// Scored counts the labels or held-out edges behind Score.
	Scored int `json:"scored,omitempty"`

	Statistic *float64 `json:"statistic,omitempty"`
	PValue    *float64 `json:"p_value,omitempty"`

	Groups     int    `json:"groups,omitempty"`
	GroupSizes []int  `json:"group_sizes,omitempty"`
	Covariance string `json:"covariance,omitempty"`
	// DimUsed is how many leading columns of the embedding the groups rest on.
	DimUsed int `json:"dim_used,omitempty"`

	Searches   int      `json:"searches,omitempty"`
	Path       []string `json:"path,omitempty"`
	PathLength *float64 `json:"path_length,omitempty"`

	Flagged      []string      `json:"flagged,omitempty"`
	Correlations []Correlation `json:"correlations,omitempty"`

	Trials int            `json:"trials,omitempty"`
	Winner *job.Embedding `json:"winner,omitempty"`
	// SearchScore is the winner's score on the data that chose it, which flatters it.
	SearchScore *float64 `json:"search_score,omitempty"`
}

// Correlation relates the changes in one column of the environment to those of the network.
type Correlation struct {
	Name     string  `json:"name"`
	Spearman float64 `json:"spearman"`
	PValue   float64 `json:"p_value"`
}
