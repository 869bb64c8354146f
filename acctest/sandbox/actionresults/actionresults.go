// Package actionresults reads the file that says what actions return on the sandbox, where no charm's code runs.
package actionresults

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

// File has the outcomes by the name of a unit, an application or a charm, and then by the name of an action.
type File map[string]map[string]Outcome

// Outcome is how an action ends.
type Outcome struct {
	Results Results
	// Fail is the message of an action that fails.
	Fail string
}

// Results hold strings and further maps, which is all that a charm can set.
type Results map[string]any

// validKey is the rule of Juju's action-set.
var validKey = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)

// Read reads a file. Its errors quote no value, since results are often passwords.
func Read(path string) (File, error) {
	content, err := localfile.Small.Read(path)
	if err != nil {
		return nil, fmt.Errorf("reading the action results: %w", err)
	}
	var file File
	err = yaml.NewDecoder(strings.NewReader(canon.FileText(content))).Decode(&file)
	if err == nil || errors.Is(err, io.EOF) {
		return file, nil
	}
	if !errors.As(err, new(fault)) {
		err = fmt.Errorf(`%s: expected YAML of the form "APPLICATION: {ACTION: {results: {KEY: VALUE}}}"`, canon.YAMLFault(err))
	}
	return nil, fmt.Errorf("reading the action results: %s: %w", path, err)
}

// Find returns an action's outcome under the first of the names that has one.
func (f File) Find(action string, names ...string) (Outcome, bool) {
	for _, name := range names {
		if outcome, ok := f[name][action]; ok {
			return outcome, true
		}
	}
	return Outcome{}, false
}

// fault is a mistake in a file that is valid YAML.
type fault struct {
	line    int
	message string
}

func (f fault) Error() string { return fmt.Sprintf("line %d: %s", f.line, f.message) }

// UnmarshalYAML refuses unknown keys, since results that are written one level too high would otherwise be lost.
func (o *Outcome) UnmarshalYAML(node *yaml.Node) error {
	var fields map[string]yaml.Node
	if err := node.Decode(&fields); err != nil {
		return err
	}
	for key, value := range fields {
		var err error
		switch {
		case key == "results":
			err = value.Decode(&o.Results)
		case key == "fail" && value.Tag == "!!bool":
			err = fault{value.Line, `"fail" must be the message to fail with`}
		case key == "fail":
			err = value.Decode(&o.Fail)
		default:
			err = fault{value.Line, fmt.Sprintf(`an action takes "results" and "fail", not %q`, key)}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// UnmarshalYAML keeps each value as it is written, so that 1.10 and 0123 stay what they are.
func (r *Results) UnmarshalYAML(node *yaml.Node) error {
	if err := node.Decode(new(any)); err != nil { // only this finds an alias that contains itself
		return err
	}
	var fields map[string]yaml.Node
	if err := node.Decode(&fields); err != nil {
		return err
	}
	*r = Results{}
	for key, value := range fields {
		if value.Kind == yaml.AliasNode {
			value = *value.Alias
		}
		switch {
		case !validKey.MatchString(key):
			return fault{value.Line, fmt.Sprintf("the key %q is not one that Juju allows: lowercase letters and digits, with hyphens inside", key)}
		case value.Kind == yaml.SequenceNode:
			return fault{value.Line, fmt.Sprintf("%q is a list, but a result is text or a map; put the list in quotes", key)}
		case value.Kind == yaml.MappingNode:
			var inner Results
			if err := value.Decode(&inner); err != nil {
				return err
			}
			(*r)[key] = map[string]any(inner)
		default:
			(*r)[key] = value.Value
		}
	}
	return nil
}
