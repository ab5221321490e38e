package method

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/job"
)

// Standard says how a numeric covariate becomes a column: (x − Centre) · Factor.
type Standard struct {
	GeometricMean  float64 // if set, x is first replaced by log(1 + |x| / GeometricMean), keeping its sign
	Mean           float64 // stands in for a missing x
	Centre, Factor float64
}

func (s Standard) apply(x float64) float64 {
	if math.IsNaN(x) {
		x = s.Mean
	} else if s.GeometricMean > 0 {
		x = logOver(x, s.GeometricMean)
	}
	return (x - s.Centre) * s.Factor
}

// fitStandard fits one column over all the windows that have it, and returns the largest size that comes out.
func fitStandard(windows []graph.Numbers, standardise bool) (s Standard, largest float64) {
	each := func(visit func(x float64)) {
		for _, column := range windows {
			for _, x := range column.Values {
				visit(x)
			}
		}
	}
	if windows[0].Log {
		var logs geometricMean
		each(logs.add)
		s.GeometricMean = logs.value()
	}
	s.Factor = 1
	var sum, known, all, squares float64
	least, most := math.Inf(1), math.Inf(-1)
	each(func(x float64) {
		if all++; !math.IsNaN(x) {
			x = s.apply(x)
			sum, known, least, most = sum+x, known+1, min(least, x), max(most, x)
		}
	})
	if known == 0 || (standardise && least == most) {
		return Standard{}, 0
	}
	if s.Mean = sum / known; standardise {
		s.Centre, s.Factor = s.Mean, 1/(most-least) // so that no square overflows
		each(func(x float64) { squares += s.apply(x) * s.apply(x) })
		s.Factor /= math.Sqrt(squares / all)
	}
	return s, max(math.Abs(least-s.Centre), math.Abs(most-s.Centre)) * s.Factor
}

// tableBlock describes one covariate table, or the windows of one, which share their standards.
func (t *task) tableBlock(series []graph.Table) *block {
	b, windows := &block{}, map[string][]graph.Numbers{}
	for _, table := range series {
		for _, column := range table.Numbers {
			windows[column.Name] = append(windows[column.Name], column)
		}
	}
	standards := map[string]Standard{}
	for name, columns := range windows {
		var largest float64
		standards[name], largest = fitStandard(columns, t.Scale != job.ScaleNone)
		b.largest = max(b.largest, largest)
	}
	for _, table := range series {
		in := &input{name: table.Name}
		if len(table.Numbers) > 0 {
			in.parts = append(in.parts, numbersPart(table, standards))
		}
		if p := t.categoriesPart(table); p != nil {
			in.parts, b.largest = append(in.parts, p), max(b.largest, 1)
		}
		b.inputs = append(b.inputs, in)
	}
	b.size = b.largest
	return b
}

func numbersPart(table graph.Table, standards map[string]Standard) *part {
	p := &part{Scaling: Scaling{Input: table.Name, Kind: "table of numbers"}}
	var names []string
	for _, column := range table.Numbers {
		names, p.numbers, p.Standards = append(names, column.Name), append(p.numbers, column.Values), append(p.Standards, standards[column.Name])
		if standards[column.Name].Factor != 0 {
			p.rank++
		}
	}
	p.columns = graph.NewIDs(names)
	return p
}

// categoriesPart returns a table's one-hot columns, or nil if it has none.
func (t *task) categoriesPart(table graph.Table) *part {
	p := &part{Scaling: Scaling{Input: table.Name, Kind: "table of categories"}}
	var ones entries
	var names []string
	for _, column := range table.Categories {
		for v, code := range column.Codes {
			if code >= 0 {
				ones.rows, ones.columns = append(ones.rows, int32(v)), append(ones.columns, int32(len(names))+code)
			}
		}
		for _, level := range column.Levels {
			names = append(names, strconv.Quote(column.Name)+level)
		}
		if t.Scale != job.ScaleNone && !slices.Contains(column.Codes, -1) {
			p.rank-- // its centred columns add up to zero
		}
	}
	if len(ones.rows) == 0 {
		return nil
	}
	p.columns, p.rank = graph.NewIDs(names), p.rank+len(names)
	p.forward, p.backward = ones.matrices(t.data.IDs.Len(), len(names))
	if t.Scale != job.ScaleNone {
		counts := make([]float64, len(names))
		for j := range counts {
			counts[j] = float64(p.backward.Start(j+1) - p.backward.Start(j))
		}
		p.centre(counts)
	}
	return p
}

func (t *task) featureBlock(ctx context.Context, features graph.Features) (*block, error) {
	rows, err := rowSums(ctx, features.ByVertex)
	if err != nil {
		return nil, err
	}
	columns, err := rowSums(ctx, features.ByFeature)
	if err != nil {
		return nil, err
	}
	p := &part{
		Scaling: Scaling{Input: features.Name, Kind: "feature matrix"}, columns: features.Names, rank: features.Names.Len(),
		forward: features.ByVertex, backward: features.ByFeature, strengths: rows.absolute,
	}
	b := &block{inputs: []*input{{name: features.Name, parts: []*part{p}}}, largest: rows.largest, size: rows.largest}
	totals := slices.Clone(columns.signed)
	if t.Scale == job.ScaleDegree {
		p.Strengths, b.size = rows.absolute, min(1, math.Ceil(b.largest))
		p.left, p.right = DegreeFactors(rows.absolute, meanOf(rows.absolute)), DegreeFactors(columns.absolute, meanOf(columns.absolute))
		err = eachRow(ctx, p.backward, func(feature int, vertices []int32, weights []float64) {
			var total float64
			for k, v := range vertices {
				total += graph.Weight(weights, k) * p.left[v]
			}
			totals[feature] = total
		})
	}
	if t.Scale != job.ScaleNone {
		p.centre(totals)
	}
	return b, err
}
