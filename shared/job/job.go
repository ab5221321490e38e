package job

// Job says what to read, what to compute and where the result goes.
type Job struct {
	ID   string `json:"id,omitempty"`
	Kind Kind   `json:"kind,omitempty"`

	Inputs    `group:"Inputs"`
	Embedding `group:"Embedding"`
	Analysis  `group:"Analysis"`
	Sampling  `group:"Model"`
	Output    `group:"Output"`
	Resources `group:"Resources"`
}

// The formats of a result.
const (
	CSV     = "csv"
	Parquet = "parquet"
	NPY     = "npy"
)

// Output says where and how a result is written.
type Output struct {
	Out    string `json:"out,omitempty" path:"yes" help:"result folder, or an s3:// address"`
	Format string `json:"format,omitempty" choices:"csv,parquet,npy" help:"format of the vectors (default csv)"`
	Report bool   `json:"report,omitempty" help:"also write report.html, a page that works offline"`
}

// Resources bounds what a job uses. None changes a result beyond the tolerance.
type Resources struct {
	Threads int `json:"threads,omitempty" min:"1" max:"4096" help:"threads to compute on (default: every core)"`
	Blocks  int `json:"blocks,omitempty" min:"1" max:"4096" help:"vertex blocks to split the work into (default: by the input's size)"`
	Workers int `json:"workers,omitempty" min:"1" max:"1024" help:"run over an embedded NATS server with this many workers; on a cluster, the most to use"`
}
