// Package network reads the graph files that list vertices and edges with
// attributes: GraphML, GEXF, GML and Pajek. Each parser fills a [Document],
// which then serves as a table of edges or of vertices.
package network
