package export

import (
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"terraform-provider-juju/juju/canon"
)

const quoteAdvice = "if it is text, put it in quotes"

var (
	quotedValue   = regexp.MustCompile("(?s) `.*?`( into | as a )")
	mapAsKey      = regexp.MustCompile(`(?s)invalid map key: .*`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// withoutValues drops what a YAML parser's message quotes of a value in the text, since that may be a password.
func withoutValues(message, text string) string {
	if anchor := unknownAnchor.FindStringSubmatch(message); anchor != nil {
		before := text
		if at := regexp.MustCompile(`\*` + regexp.QuoteMeta(anchor[1]) + `([^\w-]|$)`).FindStringIndex(text); at != nil {
			before = text[:at[0]]
		}
		return fmt.Sprintf(`line %d: a value starts with "*" and names no anchor; %s`, strings.Count(before, "\n")+1, quoteAdvice)
	}
	message = mapAsKey.ReplaceAllString(message, `a map or a list is used as a key, as in "{{ name }}"; `+quoteAdvice)
	return quotedValue.ReplaceAllString(message, "$1")
}

// noteLostText lists what Juju's parser silently drops or rewrites. It names lines and keys, and never a value.
func noteLostText(path, text string, left *notes) {
	var visit func(node *yaml.Node, isOptions bool)
	visit = func(node *yaml.Node, isOptions bool) {
		if node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
			left.add(path, `line %d: YAML drops a word that starts with "!"; %s`, node.Line, quoteAdvice)
		}
		if node.Kind != yaml.MappingNode {
			for _, child := range node.Content {
				visit(child, false)
			}
			return
		}
		lines := map[string]int{}
		for i := 0; i < len(node.Content); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			if earlier, repeated := lines[key.Value]; repeated && key.ShortTag() != "!!merge" {
				left.add(path, "line %d: %q is there twice, so what line %d says may be lost", key.Line, key.Value, earlier)
			}
			lines[key.Value] = key.Line
			if isOptions && isRespelled(value) {
				left.add(path, "line %d: option %q is read as a number, and written with other digits; %s", key.Line, key.Value, quoteAdvice)
			}
			visit(value, key.Value == "options")
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil { // the end, since Juju's parser has taken the text
			return
		}
		visit(&document, false)
	}
}

// isRespelled reports whether a value is a number such as 1.10 or 0755. Only the charm knows whether it takes that as text.
func isRespelled(node *yaml.Node) bool {
	if node.Alias != nil {
		node = node.Alias
	}
	var number any
	isNumber := node.ShortTag() == "!!int" || node.ShortTag() == "!!float"
	return isNumber && node.Decode(&number) == nil && canon.FormatValue(number) != node.Value
}
