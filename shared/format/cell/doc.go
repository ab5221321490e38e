// Package cell reads numbers and times as people write them.
//
// Some spellings have two readings: 1,234 and 01/02/2024. The parsers read
// those by given [Habits], and return a [Clue] with every value. [Evidence]
// gathers a column's clues, which settle the habits or show that nothing does.
package cell
