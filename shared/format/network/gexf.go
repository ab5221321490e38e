package network

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// GEXF parses a GEXF file. A hierarchy is flattened. Recoded says that it is UTF-8 whatever it declares.
func GEXF(file string, in io.Reader, recoded bool) (*Document, error) {
	p := &gexf{Document: Document{file: file, format: "GEXF"}, titles: map[[2]string]string{}}
	return &p.Document, walk(file, in, recoded, p)
}

type gexf struct {
	Document
	titles map[[2]string]string // by class and id
	class  string               // of the attributes being declared, or of the latest node or edge
	latest int                  // the attribute being declared
}

func (p *gexf) open(e element) (err error) {
	switch r := p.records(p.class); e.Name.Local {
	case "graph":
		p.directed = cmp.Or(direction(e.attribute("defaultedgetype")), rows.Undirected)
	case "attributes":
		p.class = e.attribute("class")
	case "attribute":
		title := cmp.Or(e.attribute("title"), e.attribute("id"))
		p.titles[[2]string{p.class, e.attribute("id")}], p.latest = title, r.column(title)
	case "node":
		if p.class, err = "node", p.addNode(e.attribute("id")); err == nil {
			p.copyAttributes(e, "label")
		}
	case "edge":
		if p.class, err = "edge", p.addNamedEdge(e.attribute("source"), e.attribute("target"), direction(e.attribute("type"))); err == nil {
			p.copyAttributes(e, "weight", "label", "kind", "start", "end", "timestamp")
		}
	case "attvalue":
		id := cmp.Or(e.attribute("for"), e.attribute("id"))
		if len(r.starts) > 0 {
			r.set(r.column(cmp.Or(p.titles[[2]string{p.class, id}], id)), e.attribute("value"))
		}
		if e.attribute("start")+e.attribute("end")+e.attribute("timestamp") != "" {
			p.noteOnce("attributes that change over time keep their last value")
		}
	case "spell":
		p.noteOnce("spells are ignored, so each node and edge counts once")
	}
	return err
}

func (p *gexf) copyAttributes(e element, names ...string) {
	r := p.records(p.class)
	for _, a := range e.Attr {
		if slices.Contains(names, a.Name.Local) {
			r.set(r.column(a.Name.Local), a.Value)
		}
	}
}

func (p *gexf) close(e element, text []byte) {
	if r := p.records(p.class); e.Name.Local == "default" && e.parent == "attribute" && p.latest < len(r.defaults) {
		r.defaults[p.latest] = strings.TrimSpace(string(text))
	}
}

func (d *Document) noteOnce(note string) {
	if !slices.Contains(d.notes, note) {
		d.notes = append(d.notes, note)
	}
}
