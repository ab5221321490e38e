package network

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/graphfuse/graphfuse/shared/format/rows"
)

// element is an open XML element.
type element struct {
	xml.StartElement
	parent string
}

func (e element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// A visitor hears of each element as it opens, and as it closes, with its own text.
type visitor interface {
	open(e element) error
	close(e element, text []byte)
}

// tokenLimit fails once a token has taken too many bytes.
type tokenLimit struct {
	*bufio.Reader
	taken int
}

func (l *tokenLimit) ReadByte() (byte, error) {
	if l.taken++; l.taken > rows.MaxLine {
		return 0, &xml.SyntaxError{Msg: fmt.Sprintf("an element is longer than the limit of %d MiB", rows.MaxLine>>20)}
	}
	return l.Reader.ReadByte()
}

// walk parses XML. Recoded says that it is UTF-8 whatever it declares.
func walk(file string, in io.Reader, recoded bool, v visitor) error {
	limit := &tokenLimit{Reader: bufio.NewReader(in)}
	decoder := xml.NewDecoder(limit)
	decoder.CharsetReader = func(name string, _ io.Reader) (io.Reader, error) {
		charset, err := htmlindex.Get(name)
		if err == nil && !recoded {
			limit.Reader = bufio.NewReader(charset.NewDecoder().Reader(limit.Reader))
		}
		return limit, err
	}
	fault := func(err error) error {
		line, _ := decoder.InputPos()
		return rows.Errorf(fmt.Sprintf("%s, line %d", file, line), "%v", err)
	}
	stack, text := []element{{}}, []byte(nil)
	for {
		limit.taken = 0
		token, err := decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return fault(fmt.Errorf("the XML is damaged or cut short: %s", syntax.Msg))
		} else if rows.Ended(err) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(stack) > maxDepth {
				return fault(fmt.Errorf("elements nest deeper than the limit of %d", maxDepth))
			}
			stack, text = append(stack, element{token, stack[len(stack)-1].Name.Local}), text[:0]
			if err := v.open(stack[len(stack)-1]); err != nil {
				return fault(err)
			}
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			v.close(stack[len(stack)-1], text)
			stack, text = stack[:len(stack)-1], text[:0]
		}
	}
}

// direction reads the words for direction of both GraphML and GEXF.
func direction(word string) rows.Direction {
	switch word {
	case "directed", "true", "1":
		return rows.Directed
	case "undirected", "mutual", "false", "0":
		return rows.Undirected
	}
	return rows.Unstated
}

var errSeveralGraphs = errors.New("a second network starts here: save each in a file of its own")
