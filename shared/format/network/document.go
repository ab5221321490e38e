package network

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/graph"
)

// The limits on a graph file.
const (
	maxDepth      = 100
	maxAttributes = 5000
)

// Document is a parsed graph file.
type Document struct {
	file, format string

	keys      graph.IDs // what the file's edges call the nodes
	nodes     records
	recordOf  []int32 // by key; −1 for a node that only edges name
	edges     records
	ends      [][2]int32
	direction []rows.Direction // of each edge; Unstated takes the document's

	directed   rows.Direction
	labels     []string // the attributes that may serve as ids, best first
	secondMode func(node int) bool
	notes      []string
}

func (d *Document) key(name string) int32 {
	key := d.keys.Add(bytes.TrimSpace([]byte(name)))
	if int(key) == len(d.recordOf) {
		d.recordOf = append(d.recordOf, -1)
	}
	return key
}

// addNode starts a node's record.
func (d *Document) addNode(name string) error {
	key := d.key(name)
	if strings.TrimSpace(name) == "" || d.recordOf[key] >= 0 {
		return fmt.Errorf("the node id %s is empty or repeated: give each node its own", rows.Quote(name))
	}
	d.recordOf[key] = int32(len(d.nodes.starts))
	d.nodes.begin()
	return nil
}

// addEdge starts an edge's record.
func (d *Document) addEdge(source, target int32, direction rows.Direction) {
	d.ends, d.direction = append(d.ends, [2]int32{source, target}), append(d.direction, direction)
	d.edges.begin()
}

func (d *Document) addNamedEdge(source, target string, direction rows.Direction) error {
	if strings.TrimSpace(source) == "" || strings.TrimSpace(target) == "" {
		return errors.New("the edge lacks a source or a target")
	}
	d.addEdge(d.key(source), d.key(target), direction)
	return nil
}
