package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SummaryFile is the file of a result that holds its job.
const SummaryFile = "summary.json"

// MaxDocumentBytes bounds a job document.
const MaxDocumentBytes = 1 << 20

// Load reads a job file. Its relative paths start from the file's folder, except
// in a summary.json, which keeps them as they were first given.
func Load(path string) (Job, error) {
	file, err := os.Open(path)
	if err != nil {
		return Job{}, Errorf(BadInput, "%v", err)
	}
	defer file.Close()
	j, err := Read(file)
	if err != nil {
		return j, fmt.Errorf("%s: %w", path, err)
	}
	if filepath.Base(path) == SummaryFile {
		return j, nil
	}
	return j.mapRelative(func(inner string) string { return filepath.Join(filepath.Dir(path), inner) }), nil
}

// Read does what [Parse] does, from a stream.
func Read(r io.Reader) (Job, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxDocumentBytes+1))
	if err != nil {
		return Job{}, Errorf(BadInput, "%v", err)
	}
	return Parse(data)
}

// Parse decodes a job from JSON or YAML. A result's summary.json stands for its job.
func Parse(data []byte) (Job, error) {
	if len(data) > MaxDocumentBytes {
		return Job{}, Errorf(InvalidJob, "the job is over %d bytes: a job names its inputs, and does not hold them", MaxDocumentBytes)
	}
	tree, err := decodeTree(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return Job{}, Errorf(InvalidJob, "the job is not valid JSON or YAML: %v", err)
	}
	document, ok := tree.(map[string]any)
	if !ok {
		return Job{}, Errorf(InvalidJob, `a job is a mapping of settings, such as {"graphs": ["edges.csv"], "out": "result"}`)
	}
	if inner, ok := document["job"].(map[string]any); ok && document["seconds"] != nil {
		document = inner
	}
	return FromDocument(document)
}

// FromDocument builds a job from decoded JSON, YAML or MessagePack. It refuses
// unknown fields, and takes hyphens for underscores and one value for a list of one.
func FromDocument(document map[string]any) (Job, error) {
	var j Job
	err := fill(&j, Settings(), document)
	return j, err
}

// YAML returns the job as the text of a file in folder, from which its relative paths then start.
func (j Job) YAML(folder string) ([]byte, error) {
	if Scheme(folder) == "" {
		j = j.mapRelative(func(path string) string { return filepath.ToSlash(relative(folder, path)) })
	}
	// The JSON tags name the fields, and a node keeps their order.
	data, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	var node yaml.Node
	if err := yaml.Unmarshal(data, &node); err != nil {
		return nil, err
	}
	clearStyle(&node)
	return yaml.Marshal(&node)
}

func clearStyle(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		clearStyle(child)
	}
}

func decodeTree(data []byte) (tree any, err error) {
	if json.Valid(data) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(&tree)
		return tree, err
	}
	var node yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&node); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var next any
	if decoder.Decode(&next) == nil && next != nil {
		return nil, errors.New("it holds several documents")
	}
	keepSpelling(&node)
	err = node.Decode(&tree)
	return tree, err
}

// keepSpelling makes every scalar a string, so that the id 007 does not become the number 7.
func keepSpelling(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepSpelling(child)
	}
}

// fill sets the fields of a *Job or an *Input.
func fill(owner any, settings []Setting, document map[string]any) error {
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		s, ok := lookUp(settings, key)
		if !ok {
			return Errorf(InvalidJob, "unknown field %.80q: fields are named like the flags in graphfuse COMMAND --help", key)
		}
		if seen[s.Name] {
			return Errorf(InvalidJob, "the field %s is given twice: keep one", s.Name)
		}
		seen[s.Name] = true
		s.Help = "" // messages name the field, not the flag
		if err := s.assign(s.in(owner), document[key]); err != nil {
			return err
		}
	}
	return nil
}

func lookUp(settings []Setting, key string) (Setting, bool) {
	i := slices.IndexFunc(settings, func(s Setting) bool { return s.Name == strings.ReplaceAll(key, "-", "_") })
	if i < 0 {
		i = slices.IndexFunc(settings, func(s Setting) bool { return s.Flag == key })
	}
	if i < 0 {
		return Setting{}, false
	}
	return settings[i], true
}

func (s Setting) assign(value reflect.Value, given any) error {
	items, isList := given.([]any)
	if !isList {
		items = []any{given}
	} else if value.Kind() != reflect.Slice {
		return Errorf(InvalidJob, "%s is a list: give one value", s)
	}
	for _, item := range items {
		if err := s.assignItem(value, item); err != nil {
			return err
		}
	}
	return nil
}

func (s Setting) assignItem(value reflect.Value, item any) error {
	if fields, ok := item.(map[string]any); ok && value.Type() == reflect.TypeFor[[]Input]() {
		return fill(grow(value).Addr().Interface(), inputSettings(), fields)
	}
	switch reflect.ValueOf(item).Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Map, reflect.Slice:
		return Errorf(InvalidJob, "%s holds a nested value: give a plain %s", s, s.Type())
	}
	return s.set(value, fmt.Sprint(item))
}
