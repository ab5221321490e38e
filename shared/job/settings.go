package job

import (
	"cmp"
	"reflect"
	"strings"
	"sync"
)

// Setting is one field of a job, as its tags describe it.
type Setting struct {
	Name  string // in a document
	Flag  string // on the command line, without the dashes
	Help  string // empty when it has no flag
	Group string

	Choices, Kinds, Methods []string // nil: any
	Path                    bool     // it names a file or folder
	Words                   bool     // its flag takes all the words that follow

	field reflect.StructField
}

// Settings returns the fields of a [Job], in order.
var Settings = sync.OnceValue(func() []Setting { return settingsOf(reflect.TypeFor[Job]()) })

var inputSettings = sync.OnceValue(func() []Setting { return settingsOf(reflect.TypeFor[Input]()) })

func settingsOf(owner reflect.Type) []Setting {
	var settings []Setting
	for field := range owner.Fields() {
		if field.Anonymous {
			for _, s := range settingsOf(field.Type) {
				s.field.Index = append([]int{field.Index[0]}, s.field.Index...)
				s.Group = cmp.Or(s.Group, field.Tag.Get("group"))
				settings = append(settings, s)
			}
		} else if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			settings = append(settings, newSetting(name, field))
		}
	}
	return settings
}

func newSetting(name string, field reflect.StructField) Setting {
	list := func(key string) []string {
		if text, ok := field.Tag.Lookup(key); ok {
			return strings.Split(text, ",")
		}
		return nil
	}
	return Setting{
		Name: name, Flag: cmp.Or(field.Tag.Get("flag"), strings.ReplaceAll(name, "_", "-")),
		Help: field.Tag.Get("help"), Group: field.Tag.Get("group"),
		Choices: list("choices"), Kinds: list("kinds"), Methods: list("methods"),
		Path: field.Tag.Get("path") != "", Words: field.Tag.Get("words") != "",
		field: field,
	}
}

// String names the setting in a message: by its flag, if it has one.
func (s Setting) String() string {
	if s.Help == "" {
		return s.Name
	}
	return "--" + s.Flag
}

// Set replaces the setting of j with what the texts say. Of several, a list
// keeps all and a plain value the last; a path is refused, lest a file go unread.
func (s Setting) Set(j *Job, texts ...string) error {
	value := s.in(j)
	if len(texts) > 1 && s.Path {
		return Errorf(InvalidJob, "%s is given %d times: give it once", s, len(texts))
	}
	value.SetZero()
	for _, text := range texts {
		if err := s.set(value, text); err != nil {
			return err
		}
	}
	return nil
}

// in returns the setting's field in a *Job or an *Input.
func (s Setting) in(owner any) reflect.Value {
	return reflect.ValueOf(owner).Elem().FieldByIndex(s.field.Index)
}

// Type names the setting's values in a flag's help.
func (s Setting) Type() string {
	element := s.field.Type
	if element.Kind() == reflect.Slice || element.Kind() == reflect.Pointer {
		element = element.Elem()
	}
	value := reflect.New(element)
	if named, ok := value.Interface().(interface{ Type() string }); ok {
		return named.Type()
	}
	switch {
	case s.Path || element == reflect.TypeFor[Input]():
		return "path"
	case element.Kind() == reflect.Bool:
		return "bool"
	case value.Elem().CanInt():
		return "int"
	case value.Elem().CanFloat():
		return "number"
	}
	return "text"
}
