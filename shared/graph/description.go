package graph

// Description says what was read and how: the input part of summary.json.
type Description struct {
	Vertices int `json:"vertices"`
	Columns  int `json:"columns,omitempty"`
	// Notes tell the user, once, what was dropped, merged, imputed or set aside.
	Notes []string `json:"notes,omitempty"`
}
