package rows

import (
	"io"
	"slices"
	"strings"
	"unicode"
)

// Concat returns the parts of a folder as one table. It opens one at a time.
func Concat(folder string, count int, open func(i int) (*Table, error)) (*Table, error) {
	c := &chain{count: count, open: open}
	for c.part == nil || len(c.part.Head.Rows) == 0 && c.opened < count {
		if err := c.advance(); err != nil {
			return nil, err
		}
	}
	whole := *c.part
	whole.File, whole.steps, whole.Next = folder, nil, c.next
	whole.Closers = []func() error{func() error { c.part.Close(); return nil }}
	whole.Progress = func() float64 { return float64(c.opened-1) / float64(count) }
	c.whole, c.fresh = &whole, false
	// A part with only a header says too little about the columns.
	for whole.Names == nil && len(whole.Head.Rows) == 1 && c.part.Next == nil && c.opened < count {
		if err := c.advance(); err != nil {
			return nil, err
		}
		head := c.part.Head
		if len(head.Rows) == 0 {
			continue
		}
		first := head.Strings(0)
		if !slices.Equal(first, whole.Head.Strings(0)) || !strings.ContainsFunc(first[len(first)-1], unicode.IsLetter) {
			break
		}
		whole.Head, c.fresh = head, false
	}
	return &whole, nil
}

type chain struct {
	whole, part   *Table
	fresh         bool // part's Head is still to be handed on
	opened, count int
	open          func(i int) (*Table, error)
}

func (c *chain) advance() error {
	if c.part != nil {
		c.part.Close()
	}
	part, err := c.open(c.opened)
	if err == nil {
		c.part, c.fresh, c.opened = part, len(part.Head.Rows) > 0, c.opened+1
	}
	return err
}

func (c *chain) next(b *Batch) error {
	for !c.fresh {
		if part := c.part; part.Next != nil {
			if err := part.Next(b); !Ended(err) {
				finish := b.Finish
				b.Finish = func(b *Batch) error { b.Finish = finish; return part.finish(b) }
				return err
			}
		}
		if c.opened == c.count {
			return io.EOF
		}
		if err := c.advance(); err != nil {
			return err
		}
	}
	*b, c.fresh = *c.part.Head, false
	return c.checkPart()
}

// checkPart refuses a part whose format or header differs from the first's.
func (c *chain) checkPart() error {
	want, got := c.whole.Names, c.part.Names
	if got == nil {
		got = c.part.Head.Strings(0)
		if !slices.ContainsFunc(got, func(name string) bool { return name != "" && slices.Contains(want, name) }) {
			got = want // it has no header
		}
	}
	if c.part.Format != c.whole.Format || len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
		return Errorf(c.part.File, "this part is %s with columns %.40q, but the first is %s with %.40q: a folder's parts must agree", c.part.Format, got, c.whole.Format, want)
	}
	return nil
}
