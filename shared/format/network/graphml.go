package network

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// GraphML parses a GraphML file. Nested graphs are flattened. Recoded says that it is UTF-8 whatever it declares.
func GraphML(file string, in io.Reader, recoded bool) (*Document, error) {
	p := &graphML{Document: Document{file: file, format: "GraphML"}, declared: map[string]*key{}, numbered: true}
	if err := walk(file, in, recoded, p); err != nil {
		return nil, err
	}
	if p.numbered { // igraph calls its nodes n0, n1 and so on, and keeps their names apart
		p.labels = []string{"name"}
	}
	return &p.Document, nil
}

type graphML struct {
	Document
	declared map[string]*key
	latest   *key
	defaults []rows.Direction // of the open graphs
	graphs   int
	owners   []int // the records of the open nodes and edges
	numbered bool
}

// A key is a declared attribute. Drawing programs declare some without a name, which are left out.
type key struct{ name, of string }

func (p *graphML) open(e element) error {
	switch e.Name.Local {
	case "key":
		p.latest = &key{name: e.attribute("attr.name"), of: cmp.Or(e.attribute("for"), "all")}
		if p.declared[e.attribute("id")] = p.latest; e.attribute("yfiles.type") == "" {
			p.latest.name = cmp.Or(p.latest.name, e.attribute("id"))
		}
	case "graph":
		if len(p.defaults) == 0 {
			p.directed = direction(e.attribute("edgedefault"))
			if p.graphs++; p.graphs > 1 {
				return errSeveralGraphs
			}
		}
		p.defaults = append(p.defaults, direction(e.attribute("edgedefault")))
	case "node":
		p.numbered = p.numbered && e.attribute("id") == "n"+strconv.Itoa(len(p.nodes.starts))
		p.owners = append(p.owners, len(p.nodes.starts))
		return p.addNode(e.attribute("id"))
	case "edge":
		way := direction(e.attribute("directed"))
		if len(p.defaults) > 0 {
			way = cmp.Or(way, p.defaults[len(p.defaults)-1])
		}
		p.owners = append(p.owners, len(p.ends))
		return p.addNamedEdge(e.attribute("source"), e.attribute("target"), way)
	case "hyperedge":
		return errors.New("GraphML's hyperedges are not supported: list each on a line, and pass --layout hyperedges")
	}
	return nil
}

func (p *graphML) close(e element, text []byte) {
	switch name := e.Name.Local; {
	case name == "graph":
		p.defaults = p.defaults[:len(p.defaults)-1]
	case name == "node" || name == "edge":
		p.owners = p.owners[:len(p.owners)-1]
	case name == "default" && e.parent == "key":
		for _, of := range []string{"node", "edge"} {
			if p.latest.name != "" && (p.latest.of == of || p.latest.of == "all") {
				r := p.records(of)
				column := r.column(p.latest.name)
				r.defaults[column] = strings.TrimSpace(string(text))
			}
		}
	case name == "data" && (e.parent == "node" || e.parent == "edge"):
		k, r := cmp.Or(p.declared[e.attribute("key")], &key{name: e.attribute("key")}), p.records(e.parent)
		// The schema puts a node's data before any graph within it.
		if p.owners[len(p.owners)-1] != len(r.starts)-1 {
			p.noteOnce("left out the data that follows a nested graph")
		} else if k.name != "" {
			r.set(r.column(k.name), string(text))
		}
	}
}

// records returns the attributes of the class "node" or "edge".
func (d *Document) records(class string) *records {
	if class == "edge" {
		return &d.edges
	}
	return &d.nodes
}
