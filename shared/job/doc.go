// Package job defines the job document: the same in a file, a NATS message
// and the Go API.
//
// A setting is declared once, as a struct field. Its json tag is its name in
// a document and, with hyphens for underscores, its flag; its help tag is the
// flag's help. A zero value means "not set". [Job.Resolve] fills the defaults
// and refuses settings that do not apply: the kinds tag and the methods tag
// list where a field does, and a field without one applies everywhere.
//
// Errors that users can act on are [*Error] values with a stable [Code].
package job
