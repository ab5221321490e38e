package cell

import (
	"github.com/graphfuse/graphfuse/shared/format/rows"
	"github.com/graphfuse/graphfuse/shared/job"
)

// Habits decide the values that can be read two ways.
type Habits struct{ DecimalComma, MonthFirst bool }

// Clue is a set of things that values show about their writer's habits.
type Clue uint8

// The clues.
const (
	Point       Clue = 1 << iota // 1.5, or 1,234.5
	Comma                        // 1,5
	MaybePoint                   // 1.234
	MaybeComma                   // 1,234
	DayFirst                     // 31/01/2024
	MonthFirst                   // 01/31/2024
	EitherOrder                  // 01/02/2024

	doubtfulNumber = MaybePoint | MaybeComma
)

// Evidence is the clues of some values, and the first value that was in doubt.
type Evidence struct {
	Clues        Clue
	number, date doubt
}

type doubt struct{ where, value string }

// See takes the clue of a cell.
func (e *Evidence) See(clue Clue, b *rows.Batch, i, column int) {
	if clue&^e.Clues != 0 {
		e.learn(clue, b, i, column)
	}
}

func (e *Evidence) learn(clue Clue, b *rows.Batch, i, column int) {
	found := Evidence{Clues: clue}
	if clue&(doubtfulNumber|EitherOrder) != 0 {
		found.number = doubt{b.Where(i), rows.Quote(b.Cell(i, column))}
		found.date = found.number
	}
	e.Merge(found)
}

// Merge takes the evidence of later values.
func (e *Evidence) Merge(later Evidence) {
	fresh := later.Clues &^ e.Clues
	if fresh&MaybeComma != 0 || fresh&MaybePoint != 0 && e.Clues&MaybeComma == 0 {
		e.number = later.number
	}
	if fresh&EitherOrder != 0 {
		e.date = later.date
	}
	e.Clues |= fresh
}

// For returns the settings as they apply to a table. Only delimited text can have a decimal comma throughout.
func For(t *rows.Table, r job.Reading) job.Reading {
	if t.Network || t.Separator == "" {
		r.Decimal = "point"
	}
	return r
}

// Habits returns the likeliest habits: the settings where given, else what the clues show.
func (e *Evidence) Habits(r job.Reading) Habits {
	return Habits{
		DecimalComma: r.Decimal == "comma" || r.Decimal == "" && e.Clues&(Point|Comma) == Comma,
		MonthFirst:   r.Dates == "month-first" || r.Dates == "" && e.Clues&(DayFirst|MonthFirst) == MonthFirst,
	}
}

// Misread reports whether some value that was read by the used habits is in fact another.
func (e *Evidence) Misread(used Habits, r job.Reading) bool {
	right := e.Habits(r)
	return e.Clues&doubtfulNumber != 0 && used.DecimalComma != right.DecimalComma ||
		e.Clues&EitherOrder != 0 && used.MonthFirst != right.MonthFirst
}

// Check returns an error if a value is in doubt and nothing settles it. A
// point alone is a decimal point, except beside semicolons, which are the
// separator where numbers have a decimal comma.
func (e *Evidence) Check(r job.Reading, separator string) error {
	marks, orders := e.Clues&(Point|Comma), e.Clues&(DayFirst|MonthFirst)
	unsettled := marks == Point|Comma || marks == 0 && (e.Clues&MaybeComma != 0 || separator == ";")
	if r.Decimal == "" && e.Clues&doubtfulNumber != 0 && unsettled {
		return rows.Errorf(e.number.where, "%s could have a decimal mark or a thousands mark, and its column does not settle which: pass --decimal point or --decimal comma", e.number.value)
	}
	if r.Dates == "" && e.Clues&EitherOrder != 0 && orders != DayFirst && orders != MonthFirst {
		return rows.Errorf(e.date.where, "%s could be day-first or month-first, and its column does not settle which: pass --dates day-first or --dates month-first", e.date.value)
	}
	return nil
}

// CheckRead is Check for a table that was read by the used habits, and will not be read again.
func (e *Evidence) CheckRead(used Habits, r job.Reading, t *rows.Table) error {
	if err := e.Check(r, t.Separator); err != nil || !e.Misread(used, r) {
		return err
	}
	return rows.Errorf(t.File, "its first rows do not show how it writes numbers or dates: pass --decimal or --dates")
}

// Glance returns the evidence of some columns' numbers in a batch's first rows.
func Glance(b *rows.Batch, columns ...int) (e Evidence) {
	for i := range min(len(b.Rows), 1000) {
		for _, column := range columns {
			_, clue, _ := Number(b.Cell(i, column), Habits{})
			e.See(clue, b, i, column)
		}
	}
	return e
}
