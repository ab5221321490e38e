package result

// Findings are an analysis's single figures in summary.json.
type Findings struct {
	Score  *float64 `json:"score,omitempty"`
	PValue *float64 `json:"p_value,omitempty"`
}
