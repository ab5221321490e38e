package job

// Analysis holds the settings of the commands that answer questions.
type Analysis struct {
	Saved string `json:"embedding,omitempty" kinds:"links,cluster,similar,predict,rank" help:"reuse the embedding in this result folder"`
}
