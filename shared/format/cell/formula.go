package cell

import "bytes"

// Formula reports whether a spreadsheet would run text, were its leading
// apostrophes gone. In delimited files such a cell has one apostrophe more.
func Formula(text []byte) bool {
	text = bytes.TrimLeft(text, "'")
	if len(text) == 0 {
		return false
	}
	return text[0] == '=' || (text[0] == '+' || text[0] == '-' || text[0] == '@') && bytes.ContainsAny(text, "(|!")
}
