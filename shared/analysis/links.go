package analysis

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/graphfuse/graphfuse/shared/analysis/edges"
	"github.com/graphfuse/graphfuse/shared/batch"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/ingest"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/method"
	"github.com/graphfuse/graphfuse/shared/parallel"
	"github.com/graphfuse/graphfuse/shared/progress"
	"github.com/graphfuse/graphfuse/shared/result"
)

// manyVertices is where a link model's vectors become a large part of the memory.
const manyVertices = 100_000

func (s *study) links(ctx context.Context) error {
	target, network, err := s.linkTarget()
	if err != nil {
		return err
	}
	var asked [][2]string
	if s.job.Pairs != "" {
		if asked, err = ingest.ReadPairs(ctx, s.env.Source, job.Input{URI: s.job.Pairs, Reading: job.Reading{Encoding: s.job.Encoding}}); err != nil {
			return err
		}
	}
	e, err := s.embedding(progress.Part(ctx, 0, 0.4))
	if err != nil {
		return err
	}
	var model linkModel
	if s.job.Link == job.LinkLogistic {
		if model.weights, err = s.learnLinks(progress.Part(ctx, 0.4, 0.8), target, network, e); err != nil {
			return err
		}
	}
	if e.x.N > manyVertices {
		runtime.GC() // the vectors below then take the memory of those just used for learning
	}
	if model.pairs, err = newPairs(ctx, network, e.x, degreeScaled(s.settings())); err != nil {
		return err
	}
	if s.job.Pairs != "" {
		return s.scorePairs(ctx, model, asked)
	}
	best, err := likeliest(ctx, model, s.job.Top, uint64(s.job.Seed))
	if err != nil {
		return err
	}
	targets := columnIDs(s.data, network.Shape)
	s.tabulateLinks(model, best, pairColumns(best, s.data.IDs, targets, "score"))
	s.say("Likeliest unobserved links in %s: %s.", s.job.Graph, firstFew(len(best), func(i int) string {
		return fmt.Sprintf("%s (%.2g)", pairName(best[i], network.Shape, s.data.IDs, targets), model.probability(best[i].score))
	}))
	return nil
}

func pairName(pair entry, shape graph.Shape, sources, targets *graph.IDs) string {
	joint := " – "
	if shape == graph.Directed {
		joint = " → "
	}
	return sources.At(int(pair.u)) + joint + targets.At(int(pair.v))
}

// linkTarget returns the graph whose links are meant: the first chosen, or its last window.
func (s *study) linkTarget() (int, edges.Network, error) {
	chosen, err := s.chosenGraphs()
	if err != nil {
		return 0, edges.Network{}, err
	}
	target := chosen[0]
	for _, i := range chosen {
		if series := s.data.Graphs[i].Series; series != "" && series == s.data.Graphs[target].Series {
			target = i
		}
	}
	s.job.Graph = s.data.Graphs[target].Name
	network, err := edges.Load(s.data.Graphs[target])
	return target, network, err
}

// linkLesson is the input of the batch that hides one part after another.
type linkLesson struct {
	Holdout  holdout
	Settings job.Embedding
}

func (l *linkLesson) part(ctx context.Context, env method.Env, part int) (examples, error) {
	test, err := l.Holdout.hide(ctx, part, part+1, l.Settings.Seed)
	if err != nil {
		return examples{}, err
	}
	e, err := embed(ctx, env, test.Data, l.Settings)
	if err != nil {
		return examples{}, err
	}
	return test.examine(ctx, e.x, l.Settings)
}

var hideParts = batch.Define("links", func(ctx context.Context, lesson *linkLesson, part int) (examples, error) {
	return lesson.part(quiet(ctx), method.Env{}, part)
})

// learnLinks fits the logistic model, whose intercept then reflects the graph's density.
func (s *study) learnLinks(ctx context.Context, target int, network edges.Network, e embedding) (*clues, error) {
	h, err := s.newHoldout(target, network)
	if err != nil {
		return nil, err
	}
	var all examples
	if s.canEmbedAgain() {
		if all, err = s.hiddenExamples(ctx, h, network, e); err == nil {
			err = s.scoreLinks(ctx, all)
		}
	} else {
		s.note("the vectors cannot be made again with edges hidden, so the model is fitted on edges that they may have seen: it has no score, and its probabilities may be high")
		all, err = seenExamples(ctx, h, e, s.settings())
	}
	if err != nil {
		return nil, err
	}
	weights, err := all.fit(ctx)
	if err == nil {
		weights[clueOne] += math.Log(float64(network.Count()) / absentPairs(network))
	}
	return weights, err
}

// hiddenExamples embeds without a part of the edges, and measures that part. A small graph takes several turns.
func (s *study) hiddenExamples(ctx context.Context, h holdout, network edges.Network, e embedding) (all examples, err error) {
	const enough = 2000 // hidden edges
	lesson := &linkLesson{h, rough(s.settings())}
	if lesson.Settings.Method == job.Joint && lesson.Settings.Reference == "" {
		lesson.Settings.Dim = job.Dim(e.x.D)
	}
	turns := make([]examples, min(h.Parts, 1+enough*h.Parts/network.Count()))
	if len(turns) > 1 && portable(lesson.Settings) {
		err = hideParts.Map(ctx, lesson, len(turns), func(part int, found examples) error {
			turns[part] = found
			return nil
		})
	} else {
		for part := 0; part < len(turns) && err == nil; part++ {
			turns[part], err = lesson.part(ctx, s.env, part)
		}
	}
	for _, turn := range turns {
		all.Present, all.Absent = append(all.Present, turn.Present...), append(all.Absent, turn.Absent...)
	}
	return all, err
}

// seenExamples measures hidden edges in an embedding that was made with them.
func seenExamples(ctx context.Context, h holdout, e embedding, settings job.Embedding) (examples, error) {
	test, err := h.hide(ctx, 0, 2, settings.Seed)
	if err != nil {
		return examples{}, err
	}
	return test.examine(ctx, e.x, settings)
}

func (s *study) scoreLinks(ctx context.Context, all examples) error {
	score, err := all.auc(ctx)
	s.findings.Score, s.findings.Measure, s.findings.Scored = &score.Value, "auc", len(all.Present)/clueCount
	s.say("On %d hidden edges of %s, AUC is %.3f ± %.3f; chance is 0.5.", s.findings.Scored, s.job.Graph, score.Value, score.Error)
	return err
}

// scorePairs scores the asked pairs in their order. An unknown id counts as a vertex with no edges.
func (s *study) scorePairs(ctx context.Context, model linkModel, asked [][2]string) error {
	scored, unknown := make([]entry, len(asked)), 0
	number := func(ids *graph.IDs, id string) int32 {
		v, ok := ids.Lookup(id)
		if !ok {
			v, unknown = ids.Len(), unknown+1
		}
		return int32(v)
	}
	for i, pair := range asked {
		scored[i] = entry{u: number(s.data.IDs, pair[0]), v: number(columnIDs(s.data, model.Shape), pair[1])}
	}
	if unknown == 2*len(asked) {
		return job.Errorf(job.BadInput, "%s names no vertex of the inputs: give two ids a row, spelled like %q", s.job.Pairs, s.data.IDs.At(0))
	}
	if unknown > 0 {
		s.note("%s: %d ends are ids of no other input, and count as vertices without edges", s.job.Pairs, unknown)
	}
	s.tabulateLinks(model, scored, []result.Column{
		{Name: "source", Text: func(row int) string { return asked[row][0] }},
		{Name: "target", Text: func(row int) string { return asked[row][1] }},
		{Name: "score", Number: func(row int) float64 { return scored[row].score }},
	})
	s.say("Scored %d pairs.", len(asked))
	return rescore(ctx, model, scored)
}

// rescore gives each pair its exact score.
func rescore(ctx context.Context, model linkModel, list []entry) error {
	return parallel.Ranges(ctx, len(list), 1024, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			list[i].score = model.score(list[i].u, list[i].v)
		}
		return nil
	})
}

func (s *study) tabulateLinks(model linkModel, list []entry, columns []result.Column) {
	model.pairs = nil // the table outlives the vectors
	probability := func(row int) float64 { return model.probability(list[row].score) }
	s.table("links", len(list), append(columns, result.Column{Name: "probability", Number: probability})...)
}
