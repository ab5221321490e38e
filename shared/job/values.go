package job

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// set parses text into value. Flags and documents both come through here, so
// that an explicit zero is checked before it can pass for "not set".
func (s Setting) set(value reflect.Value, text string) error {
	switch value.Kind() {
	case reflect.Slice:
		return s.extend(value, text)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		return s.set(value.Elem(), text)
	}
	if err := s.parse(value, text); err != nil {
		return err
	}
	return s.check(value)
}

// extend appends to a list. Only numbers are split at commas, since names may hold them.
func (s Setting) extend(list reflect.Value, text string) error {
	items := []string{text}
	if list.Type().Elem().Kind() == reflect.Float64 {
		items = strings.Split(text, ",")
	}
	for _, item := range items {
		if err := s.set(grow(list), item); err != nil {
			return err
		}
	}
	return nil
}

// grow appends a zero element to a list, and returns it.
func grow(list reflect.Value) reflect.Value {
	list.Set(reflect.Append(list, reflect.Zero(list.Type().Elem())))
	return list.Index(list.Len() - 1)
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false}

func (s Setting) parse(value reflect.Value, text string) error {
	truth, isTruth := truths[strings.ToLower(text)]
	switch target := value.Addr().Interface().(type) {
	case interface{ Set(text string) error }:
		return target.Set(text)
	case *Input:
		target.URI = text
	case *bool:
		if *target = truth; !isTruth {
			return Errorf(InvalidJob, "%s is %q: give true or false", s, text)
		}
	default:
		if value.Kind() != reflect.String {
			return s.parseNumber(value, strings.TrimSpace(text))
		}
		if s.Choices != nil {
			text = strings.ToLower(text)
		}
		if isTruth && slices.Contains(s.Choices, "yes") {
			text = map[bool]string{true: "yes", false: "no"}[truth]
		}
		value.SetString(text)
	}
	return nil
}

func (s Setting) parseNumber(value reflect.Value, text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if value.CanFloat() {
		if err != nil {
			return Errorf(InvalidJob, "%s is %q: give a number", s, text)
		}
		value.SetFloat(number)
		return nil
	}
	whole, wholeErr := strconv.ParseInt(text, 10, 64)
	if wholeErr != nil {
		// 1e6 and 32.0 are whole numbers too.
		if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
			return Errorf(InvalidJob, "%s is %q: give a whole number", s, text)
		}
		whole = int64(number)
	}
	value.SetInt(whole)
	return nil
}

// check refuses a value that is outside the setting's choices or range.
func (s Setting) check(value reflect.Value) error {
	switch {
	case value.Kind() == reflect.Pointer:
		return s.check(value.Elem())
	case value.Kind() == reflect.Slice:
		for _, item := range value.Seq2() {
			if err := s.check(item); err != nil {
				return err
			}
		}
	case value.CanInt() || value.CanFloat():
		return s.checkRange(value)
	case s.Choices != nil && !slices.Contains(s.Choices, value.String()):
		return Errorf(InvalidJob, "%s is %q: choose one of %s", s, value.String(), strings.Join(s.Choices, ", "))
	case s.Path && value.String() == "":
		return Errorf(InvalidJob, "%s is empty: give a path", s)
	}
	return nil
}

func (s Setting) checkRange(value reflect.Value) error {
	number := value.Convert(reflect.TypeFor[float64]()).Float()
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return Errorf(InvalidJob, "%s is %v: give a finite number", s, number)
	}
	lowest, highest := s.field.Tag.Get("min"), s.field.Tag.Get("max")
	if bound, err := strconv.ParseFloat(lowest, 64); err == nil && number < bound {
		return Errorf(InvalidJob, "%s is %v: give at least %s", s, value.Interface(), lowest)
	}
	if bound, err := strconv.ParseFloat(highest, 64); err == nil && number > bound {
		return Errorf(InvalidJob, "%s is %v: give at most %s", s, value.Interface(), highest)
	}
	return nil
}
