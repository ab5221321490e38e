package job_test

import "testing"

func TestCommand(t *testing.T) {
	for document, want := range map[string]string{
		`{kind: similar, graphs: [-g.csv, "a b.csv"], directed: true, to: ["it's $(x)", "-1"], block_weights: [1, 0.5], out: o}`: `graphfuse similar ./-g.csv 'a b.csv' --directed --block-weights 1 --block-weights 0.5 --top 20 --to 'it'\''s $(x)' --to -1 --out o --format csv`,
		`{kind: sample, positions: p, periods: 2, id: nightly, out: o}`:                                                          `graphfuse sample --positions p --periods 2 --out o`,
		`{graphs: g, hidden: party, out: o}`:                                                                                     `graphfuse run o/summary.json`,
		`{graphs: [{uri: g.csv, directed: true}], out: "s3://b/o"}`:                                                              `graphfuse run s3://b/o/summary.json`,
	} {
		if j, err := resolve(document); err != nil || j.Command() != want {
			t.Errorf("got  %s, %v\nwant %s", j.Command(), err, want)
		}
	}
}
