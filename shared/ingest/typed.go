package ingest

import (
	"context"
	"math"
	"slices"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
	"github.com/graphfuse/graphfuse/shared/parallel"
)

// A typed column has a value for each row of its table: numbers, or else codes of levels.
type typed struct {
	name    string
	numbers []float64
	codes   []int32
	levels  *graph.IDs
	filled  int  // rows with a value
	chosen  bool // the user made it categorical
	log     bool
}

// typeColumns reads columns as numbers where they hold numbers, and else as categories.
func (k *keyed) typeColumns(ctx context.Context, columns, categorical []int) ([]typed, error) {
	isCategorical := func(column int) bool {
		return slices.Contains(categorical, column) || slices.Contains(k.Categorical, columnName(k.Table, column))
	}
	var whole cell.Evidence
	if len(k.batches) > 0 {
		whole = cell.Glance(k.batches[0], slices.DeleteFunc(slices.Clone(columns), isCategorical)...)
	}
	made := make([]typed, len(columns))
	return made, parallel.For(ctx, len(columns), func(_, i int) (err error) {
		c := &made[i]
		if c.name, c.chosen = columnName(k.Table, columns[i]), isCategorical(columns[i]); !c.chosen {
			err = k.readNumbers(c, columns[i], whole)
		}
		if c.numbers == nil && err == nil {
			c.levels = &graph.IDs{}
			c.codes = k.number(columns[i], c.levels, cell.Blank)
			for _, code := range c.codes {
				c.filled += int(min(code+1, 1))
			}
		}
		return err
	})
}

// readNumbers fills c.numbers if most of the column is numbers, and then refuses any other value.
// Where the column does not show its decimal mark, the whole table may.
func (k *keyed) readNumbers(c *typed, column int, whole cell.Evidence) error {
	habits := whole.Habits(k.reading)
	for {
		var (
			evidence cell.Evidence
			odd      error
			texts    int
			broken   bool
		)
		c.numbers, c.filled = make([]float64, 0, k.count()), 0
		for _, b := range k.batches {
			for i := range b.Rows {
				text := b.Cell(i, column)
				x, clue, ok := cell.Number(text, habits)
				if evidence.See(clue, b, i, column); ok {
					c.filled++
				} else if x = math.NaN(); !cell.Missing(text) {
					if texts, broken = texts+1, broken || cell.Broken(text); odd == nil {
						odd = b.Errorf(i, "column %s holds numbers, but %s is not a finite one: correct it, or pass --categorical %[3]s or --exclude %[3]s", rows.Quote(c.name), rows.Quote(text), shellWord(c.name))
					}
				}
				c.numbers = append(c.numbers, x)
			}
			if texts > 2*c.filled+1000 {
				break
			}
		}
		if texts > 0 && texts >= c.filled && (!broken || c.filled == 0) {
			c.numbers, c.filled = nil, 0
			return nil
		}
		if evidence.Clues&(cell.Point|cell.Comma) == 0 {
			evidence.Clues |= whole.Clues & (cell.Point | cell.Comma)
		}
		if odd != nil {
			return odd
		}
		if err := evidence.Check(k.reading, k.Separator); err != nil || !evidence.Misread(habits, k.reading) {
			return err
		}
		habits = evidence.Habits(k.reading)
	}
}

// arrange puts columns into tables of n rows each. Place gives each row's table and its row there.
func arrange(columns []typed, tables []graph.Table, n int, place func(row int) (table, at int)) {
	for _, c := range columns {
		if c.levels == nil {
			all := slices.Repeat([]float64{math.NaN()}, n*len(tables))
			for row, x := range c.numbers {
				table, at := place(row)
				all[table*n+at] = x
			}
			for t := range tables {
				tables[t].Numbers = append(tables[t].Numbers, graph.Numbers{Name: c.name, Values: all[t*n:][:n:n], Log: c.log})
			}
			continue
		}
		levels, rank := sortedLevels(c.levels)
		all := slices.Repeat([]int32{none}, n*len(tables))
		for row, code := range c.codes {
			if table, at := place(row); code != none {
				all[table*n+at] = rank[code]
			}
		}
		for t := range tables {
			tables[t].Categories = append(tables[t].Categories, graph.Categories{Name: c.name, Levels: levels, Codes: all[t*n:][:n:n]})
		}
	}
}

// sortedLevels puts levels in an order that does not depend on the rows', and returns each one's new code.
func sortedLevels(ids *graph.IDs) (levels []string, rank []int32) {
	seen := names(ids)
	levels, rank = make([]string, len(seen)), make([]int32, len(seen))
	for to, from := range sortedOrder(seen) {
		levels[to], rank[from] = seen[from], int32(to)
	}
	return levels, rank
}

func summarise(columns []typed, cells int) (summaries []graph.ColumnSummary) {
	for _, c := range columns {
		summary := graph.ColumnSummary{Name: c.name, Missing: cells - c.filled, Log: c.log}
		if c.levels != nil {
			summary.Levels = c.levels.Len()
		}
		summaries = append(summaries, summary)
	}
	return summaries
}
