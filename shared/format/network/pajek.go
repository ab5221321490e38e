package network

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/cell"
	"github.com/graphfuse/graphfuse/shared/format/delimited"
	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// Pajek parses a network or project file. Partitions and vectors become
// attributes of the vertices, and relations an attribute of the edges. Size is that of the stored file, or −1.
func Pajek(ctx context.Context, file string, in io.Reader, size int64) (*Document, error) {
	t, err := delimited.Open(file, in, delimited.Options{Separator: delimited.Blanks})
	if err != nil {
		return nil, err
	}
	p := &pajek{Document: Document{file: file, format: "Pajek", labels: []string{"label"}}, size: size, count: -1, names: map[int32]string{}, relations: map[string]string{}}
	err = rows.Each(ctx, t, func(b *rows.Batch) error {
		for i := range b.Rows {
			if err := p.line(line{b, i, 0}); err != nil {
				return b.Errorf(i, "%v", err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := p.endSection(); err != nil {
		return nil, rows.Errorf(file, "%v", err)
	}
	p.addVertices()
	return &p.Document, nil
}

type pajek struct {
	Document
	size             int64
	count, firstMode int // vertices, and those of the first mode or 0
	section          string
	relation         string
	relations        map[string]string // names by number
	cells            int               // read of a matrix
	names            map[int32]string
	vectors          []vector
}

// vector is a partition or a vector: a value for each vertex.
type vector struct {
	name   string
	values []string
}

// line is the cells of a row from skip on.
type line struct {
	*rows.Batch
	row, skip int
}

func (l line) at(i int) []byte { return l.Cell(l.row, l.skip+i) }
func (l line) len() int        { return int(l.Rows[l.row].Count) - l.skip }

func (p *pajek) line(l line) error {
	first := l.at(0)
	switch {
	case bytes.HasPrefix(first, []byte("%")):
		return nil
	case bytes.HasPrefix(first, []byte("*")):
		return cmp.Or(p.endSection(), p.startSection(l))
	}
	switch p.section {
	case "vertices":
		v, err := p.vertex(first)
		p.names[v] = string(l.at(1))
		return err
	case "arcs", "edges", "arcslist", "edgeslist":
		return p.links(l)
	case "matrix":
		return p.matrixCells(l)
	case "partition", "vector":
		v := &p.vectors[len(p.vectors)-1]
		v.values = append(v.values, string(first))
	}
	return nil
}

func (p *pajek) startSection(l line) error {
	name := strings.ToLower(string(l.at(0)[1:]))
	switch name {
	case "network":
	case "vertices":
		if slices.Contains([]string{"partition", "vector", "permutation", "cluster", "hierarchy"}, p.section) {
			return nil // the count of a partition's values
		}
		if err := p.declare(l); err != nil {
			return err
		}
	case "arcs", "edges", "arcslist", "edgeslist", "matrix":
		p.nameRelation(l)
	case "partition", "vector":
		p.vectors = append(p.vectors, vector{name: strings.Join(l.Strings(l.row)[min(1, l.len()-1):], " ")})
	case "permutation", "cluster", "hierarchy":
		p.noteOnce("left out its *" + name)
	default:
		return fmt.Errorf("the section %s is not supported", rows.Quote(l.at(0)))
	}
	p.section = name
	return nil
}

func (p *pajek) declare(l line) error {
	if p.count >= 0 {
		return errSeveralGraphs
	}
	count, ok := cell.Whole(l.at(1))
	firstMode, _ := cell.Whole(l.at(2))
	if !ok || firstMode > count {
		return errors.New("*Vertices needs their count, and then that of the first mode if there are two")
	}
	if err := rows.CheckClaim("*Vertices", count, p.size); err != nil {
		return err
	}
	p.count, p.firstMode = int(count), int(firstMode%max(count, 1))
	if p.firstMode > 0 {
		p.secondMode = func(node int) bool { return node >= p.firstMode }
	}
	return nil
}

// nameRelation reads the end of a line such as *Arcs :2 "advice".
func (p *pajek) nameRelation(l line) {
	p.relation = ""
	if number, ok := strings.CutPrefix(string(l.at(1)), ":"); ok {
		p.relations[number] = cmp.Or(string(l.at(2)), p.relations[number], number)
		p.relation = p.relations[number]
	}
}

func (p *pajek) vertex(text []byte) (int32, error) {
	n, ok := cell.Whole(bytes.TrimPrefix(text, []byte("-")))
	if !ok || n < 1 || n > int64(p.count) {
		return 0, fmt.Errorf("%s is not a vertex's number from 1 to %d", rows.Quote(text), max(p.count, 0))
	}
	return int32(n - 1), nil
}

// links reads "from to weight", or in a list "from to to to".
func (p *pajek) links(l line) error {
	relation, way := p.relation, rows.Undirected
	if number, ok := bytes.CutSuffix(l.at(0), []byte(":")); ok {
		relation = cmp.Or(p.relations[string(number)], string(number))
		l.skip++
	}
	if strings.HasPrefix(p.section, "arcs") {
		way = rows.Directed
	}
	source, err := p.vertex(l.at(0))
	targets, weight := 1, l.at(2)
	if strings.HasSuffix(p.section, "list") {
		targets, weight = l.len()-1, nil
	} else if len(weight) > 0 && (weight[0] == '[' || len(weight) <= 2 && weight[0] > '9' && l.len() > 3) {
		weight = nil // times, or a drawing parameter such as c Blue
	}
	for i := 1; i <= targets && err == nil; i++ {
		var target int32
		target, err = p.vertex(l.at(i))
		p.link(source, target, way, weight, relation)
	}
	return err
}

func (p *pajek) link(source, target int32, way rows.Direction, weight []byte, relation string) {
	p.addEdge(source, target, way)
	if len(weight) > 0 {
		p.edges.set(p.edges.column("weight"), string(weight))
	}
	if relation != "" {
		p.edges.set(p.edges.column("relation"), relation)
		p.noteOnce("its edges have relations; --layer relation makes a graph of each")
	}
}

func (p *pajek) matrixShape() (n, d int) { return cmp.Or(p.firstMode, p.count), p.count - p.firstMode }

func (p *pajek) matrixCells(l line) error {
	n, d := p.matrixShape()
	for i := range l.len() {
		if p.count <= 0 || p.cells == n*d {
			return fmt.Errorf("the matrix has more than its %d by %d cells", n, d)
		}
		if x, _, ok := cell.Number(l.at(i), cell.Habits{}); !ok || x != 0 {
			p.link(int32(p.cells/d), int32(p.firstMode+p.cells%d), rows.IfAsymmetric, l.at(i), p.relation)
		}
		p.cells++
	}
	return nil
}

func (p *pajek) endSection() error {
	cells := p.cells
	p.cells = 0
	if n, d := p.matrixShape(); p.section == "matrix" && cells != n*d {
		return fmt.Errorf("the matrix ends after %d of its %d by %d cells", cells, n, d)
	}
	return nil
}

func (p *pajek) addVertices() {
	for _, v := range p.vectors {
		if len(v.values) != p.count {
			p.noteOnce(fmt.Sprintf("left out %s, which has %d values for %d vertices", rows.Quote(v.name), len(v.values), p.count))
		}
	}
	p.vectors = slices.DeleteFunc(p.vectors, func(v vector) bool { return len(v.values) != p.count })
	label := p.nodes.column("label")
	for i := range p.count {
		_ = p.addNode(strconv.Itoa(i + 1)) // each number is new
		if name := p.names[int32(i)]; name != "" {
			p.nodes.set(label, name)
		}
		for _, v := range p.vectors {
			p.nodes.set(p.nodes.column(v.name), v.values[i])
		}
	}
}
