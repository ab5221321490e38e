// Package operator composes the matrices that the embeddings decompose. None
// is ever formed: each is a rule for multiplying a panel.
package operator
