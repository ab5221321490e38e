// Package delimited reads text whose cells are separated by a character or by blanks.
//
// The text is cut into chunks of whole rows, and each chunk is split into
// cells on its own, in place. Quoting follows RFC 4180. Beyond it, cells are
// trimmed, a quote inside an unquoted cell is itself, any line end serves, and
// empty rows and comments are left out.
package delimited
