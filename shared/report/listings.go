package report

import (
	"context"
	"math"
	"slices"
	"sort"
	"strings"
)

// listing is the leading rows of a table.
type listing struct {
	Title string     `json:"-"`
	File  string     `json:"-"`
	Total int        `json:"-"`
	Names []string   `json:"names"`
	Rows  [][]string `json:"rows"`
}

const (
	listedRows  = 15
	chartedRows = 10_000
)

// listed says which tables the page shows. Those without a rank keep their own order.
var listed = []struct {
	table, title string
	rank         func(record) float64
}{
	{"links", "The most likely links", by("score")},
	{"similar", "The most similar vertices", nil},
	{"vertices", "The most central vertices", by("centrality")},
	{"vertices", "Choke points", by("betweenness")},
	{"edges", "The busiest edges", by("betweenness")},
	{"anomalies", "The top movers", by("score")},
	{"trials", "The best trials", by("score")},
	// Distance alone finds the hubs, and relative alone the vertices with one edge.
	{"consistency", "The least consistent vertices", func(r record) float64 { return r.number("distance") * r.number("relative") }},
}

func by(column string) func(record) float64 {
	return func(r record) float64 { return r.number(column) }
}

func (p *page) addTables(ctx context.Context, f Folder) (err error) {
	for _, kind := range listed {
		l, err := f.leading(ctx, kind.table, listedRows, kind.rank)
		if err != nil {
			return err
		}
		if l != nil {
			l.Title = kind.title
			l.round()
			p.Listings = append(p.Listings, *l)
		}
	}
	if p.Charts.Changes, err = f.leading(ctx, "changes", chartedRows, nil); err != nil {
		return err
	}
	p.Charts.Trials, err = f.leading(ctx, "trials", chartedRows, nil)
	return err
}

// leading returns the rows of a table that rank highest, or nil if there are none.
func (f Folder) leading(ctx context.Context, table string, limit int, rank func(record) float64) (*listing, error) {
	l := &listing{File: f.file(table)}
	if l.File == "" {
		return nil, nil
	}
	var ranks []float64
	err := f.scan(ctx, l.File, func(r record) {
		l.Names, l.Total = r.names, l.Total+1
		own := 0.0
		if rank != nil {
			own = rank(r)
		}
		at := sort.Search(len(ranks), func(i int) bool { return ranks[i] < own })
		if at == limit || math.IsNaN(own) {
			return
		}
		cells := make([]string, len(r.names))
		copy(cells, r.batch.Strings(r.row))
		kept := min(limit-1, len(ranks))
		ranks, l.Rows = slices.Insert(ranks[:kept], at, own), slices.Insert(l.Rows[:kept], at, cells)
	})
	if err != nil || l.Rows == nil {
		return nil, err
	}
	return l, nil
}

// keyColumns hold names, even where those look like numbers.
var keyColumns = []string{"id", "source", "target", "window"}

func (l *listing) round() {
	for _, row := range l.Rows {
		for k, cell := range row {
			if x := parse(cell); !math.IsNaN(x) && strings.ContainsAny(cell, ".e") && !slices.Contains(keyColumns, l.Names[k]) {
				row[k] = short(x)
			}
		}
	}
}

// ids returns the vertices that the rows name.
func (l *listing) ids() (ids []string) {
	for k, name := range l.Names {
		if name != "window" && slices.Contains(keyColumns, name) {
			for _, row := range l.Rows {
				ids = append(ids, row[k])
			}
		}
	}
	return ids
}
