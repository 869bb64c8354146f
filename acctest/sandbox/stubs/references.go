package stubs

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// module is the configuration of a module, as a plan records it.
type module struct {
	Resources []struct {
		Address string
		block
	}
	Calls map[string]struct {
		Module module
		block
	} `json:"module_calls"`
	Outputs map[string]struct{ Expression expression }
}

// block is a resource block or a module block.
type block struct {
	// Expressions has an expression for an attribute, and a list of maps of them for nested blocks.
	Expressions map[string]json.RawMessage
	ForEach     expression `json:"for_each_expression"`
}

type expression struct{ References []string }

// references returns what an expression of the block refers to, by way of for_each too.
func (b block) references(raw json.RawMessage) []string {
	var e expression
	_ = json.Unmarshal(raw, &e) // what is no expression refers to nothing
	if slices.ContainsFunc(e.References, func(reference string) bool { return strings.HasPrefix(reference, "each.") }) {
		return append(e.References, b.ForEach.References...)
	}
	return e.References
}

var instanceKey = regexp.MustCompile(`\[("(\\.|[^"\\])*"|\d+)\]`)

// withoutKeys turns the address of an instance into that of its block.
func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

// offersBehind returns the addresses of the juju_offer blocks that an integration's offer_url comes from. The URL itself is
// unknown until the offer exists. A plan records neither locals nor dynamic blocks, so the trail may end in nothing.
func offersBehind(integration *resource) []string {
	t := tracer{root: integration.plan.Configuration.Root, seen: map[string]bool{}}
	var path []string
	parts := strings.Split(withoutKeys(integration.address), ".")
	for ; len(parts) > 2; parts = parts[2:] {
		path = append(path, parts[1])
	}
	for _, r := range t.module(path).Resources {
		if r.Address != strings.Join(parts, ".") {
			continue
		}
		var sides []map[string]json.RawMessage
		_ = json.Unmarshal(r.Expressions["application"], &sides) // there are none in a dynamic block
		for _, s := range sides {
			t.follow(path, r.references(s["offer_url"]))
		}
	}
	return t.offers
}

type tracer struct {
	root   module
	seen   map[string]bool
	offers []string
}

// module finds a module by the names of the calls that lead to it.
func (t *tracer) module(path []string) module {
	m := t.root
	for _, name := range path {
		m = m.Calls[name].Module
	}
	return m
}

func (t *tracer) follow(path, references []string) {
	prefix := ""
	for _, name := range path {
		prefix += "module." + name + "."
	}
	for _, reference := range references {
		parts := strings.Split(withoutKeys(reference), ".")
		if t.seen[prefix+reference] || len(parts) < 2 {
			continue
		}
		t.seen[prefix+reference] = true
		switch {
		case parts[0] == "juju_offer":
			t.offers = append(t.offers, prefix+"juju_offer."+parts[1])
		case parts[0] == "var" && len(path) > 0:
			parent := path[:len(path)-1]
			call := t.module(parent).Calls[path[len(parent)]]
			t.follow(parent, call.references(call.Expressions[parts[1]]))
		case parts[0] == "module" && len(parts) > 2:
			child := append(slices.Clone(path), parts[1])
			t.follow(child, t.module(child).Outputs[parts[2]].Expression.References)
		}
	}
}
