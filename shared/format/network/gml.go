package network

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// GML parses a GML file. Lists within a node or an edge, such as its graphics, are left out.
func GML(file string, in io.Reader) (*Document, error) {
	p := &gml{Document: Document{file: file, format: "GML", labels: []string{"label", "name"}}, tokens: bufio.NewScanner(in), line: 1}
	p.tokens.Buffer(nil, rows.MaxLine)
	p.tokens.Split(p.split)
	graphs := 0
	err := p.list(0, func(key string) error {
		if key != "graph" {
			return p.skip(1)
		}
		if graphs++; graphs > 1 {
			return errSeveralGraphs
		}
		return p.graph()
	}, func(_, _ string) {})
	switch failure := p.tokens.Err(); {
	case errors.Is(failure, bufio.ErrTooLong):
		err = fmt.Errorf("a value is longer than the limit of %d MiB: look for a quote that is never closed", rows.MaxLine>>20)
	case failure != nil:
		return nil, failure
	}
	if err != nil {
		return nil, rows.Errorf(fmt.Sprintf("%s, line %d", file, p.line), "%v", err)
	}
	return &p.Document, nil
}

type gml struct {
	Document
	tokens *bufio.Scanner
	line   int
	fields [][2]string // of the node or edge being read
}

// split finds the next bracket, quoted string or word.
func (p *gml) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	for rest := data; ; {
		rest = bytes.TrimLeft(rest, " \t\r\n")
		size := -1
		switch {
		case len(rest) == 0:
		case rest[0] == '#':
			if end := bytes.IndexAny(rest, "\r\n"); end >= 0 || atEOF {
				rest = rest[cmp.Or(end+1, len(rest)):]
				continue
			}
		case rest[0] == '[' || rest[0] == ']':
			size = 1
		case rest[0] == '"':
			if end := bytes.IndexByte(rest[1:], '"'); end >= 0 {
				size = end + 2
			}
		default:
			if size = bytes.IndexAny(rest, " \t\r\n[]\""); size < 0 && atEOF {
				size = len(rest)
			}
		}
		if advance = len(data) - len(rest); size > 0 {
			advance, token = advance+size, rest[:size]
		}
		p.line += bytes.Count(data[:advance], []byte{'\n'})
		return advance, token, nil
	}
}

// list reads pairs of key and value up to a closing bracket. Nested is called at the start of a value that is a list.
func (p *gml) list(depth int, nested func(key string) error, pair func(key, value string)) error {
	if depth > maxDepth {
		return fmt.Errorf("lists nest deeper than the limit of %d", maxDepth)
	}
	for {
		if !p.tokens.Scan() {
			if depth == 0 {
				return nil
			}
			return errors.New("the file ends inside a list or a string: is it cut short?")
		}
		key := p.tokens.Text()
		if key == "]" && depth > 0 {
			return nil
		}
		if strings.ContainsAny(key[:1], `[]"`) || !p.tokens.Scan() || p.tokens.Text() == "]" {
			return fmt.Errorf("%s is not a key followed by a value", rows.Quote(key))
		}
		if value := p.tokens.Text(); value != "[" {
			pair(key, html.UnescapeString(strings.Trim(value, `"`)))
		} else if err := nested(key); err != nil {
			return err
		}
	}
}

func (p *gml) skip(depth int) error {
	return p.list(depth, func(string) error { return p.skip(depth + 1) }, func(_, _ string) {})
}

func (p *gml) graph() error {
	p.directed = rows.Undirected
	return p.list(1, func(key string) error {
		if key != "node" && key != "edge" {
			return p.skip(2)
		}
		return p.record(key)
	}, func(key, value string) {
		if key == "directed" && value != "0" {
			p.directed = rows.Directed
		}
	})
}

func (p *gml) record(class string) error {
	var id, source, target string
	p.fields = p.fields[:0]
	err := p.list(2, func(string) error { return p.skip(3) }, func(key, value string) {
		switch {
		case key == "id":
			id = value
		case key == "source" && class == "edge":
			source = value
		case key == "target" && class == "edge":
			target = value
		default:
			p.fields = append(p.fields, [2]string{key, value})
		}
	})
	if err == nil && class == "node" {
		err = p.addNode(id)
	} else if err == nil {
		err = p.addNamedEdge(source, target, rows.Unstated)
	}
	r := p.records(class)
	for _, field := range p.fields {
		r.set(r.column(field[0]), field[1])
	}
	return err
}
