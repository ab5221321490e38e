// Package job defines the job document: the same in a file, a NATS message
// and the Go API.
//
// A setting is declared once, as a struct field, and its tags drive flags,
// decoding and validation:
//
//	json      its name in a document and, with hyphens for underscores, its flag
//	flag      another name for the flag
//	help      the flag's help; a field without one has no flag
//	group     the heading of the help that it stands under
//	choices   the values that it may take
//	min, max  the range that it may take
//	kinds     the kinds that it applies to (default: by its group and [Specs])
//	methods   the embedding methods that it applies to (default: all)
//	path      it names a file or folder
//	words     its flag takes all the words that follow
//
// A zero value means "not set". [Job.Resolve] fills the defaults, and refuses
// settings that are out of range or do not apply.
//
// Errors that users can act on are [*Error] values with a stable [Code].
package job
