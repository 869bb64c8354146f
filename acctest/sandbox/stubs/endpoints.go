package stubs

import (
	"cmp"
	"maps"
	"slices"
)

type endpoint struct{ charm, name string }

func (e endpoint) String() string { return e.charm + ":" + e.name }

// group is a set of endpoints that integrations connect, and that must therefore speak one interface.
type group struct {
	// provides has each member, with true for one role and false for the other.
	provides map[endpoint]bool
	// real is the interface, if a real charm is a member. Until one is, the roles may still be swapped.
	real string
}

// endpoints has the group of each endpoint.
type endpoints map[endpoint]*group

// declare adds an endpoint of a real charm.
func (all endpoints) declare(e endpoint, provides bool, interfaceName string) {
	if all[e] == nil {
		all[e] = &group{map[endpoint]bool{e: provides}, interfaceName}
	}
}

// add adds an endpoint of a stand-in.
func (all endpoints) add(e endpoint) *group {
	all.declare(e, false, "")
	return all[e]
}

// of returns a charm's endpoints in order.
func (all endpoints) of(charm string) []endpoint {
	return slices.DeleteFunc(sorted(all), func(e endpoint) bool { return e.charm != charm })
}

func sorted[V any](m map[endpoint]V) []endpoint {
	return slices.SortedFunc(maps.Keys(m), func(a, b endpoint) int { return cmp.Compare(a.String(), b.String()) })
}

// fit reports whether Juju would already integrate two endpoints.
func (all endpoints) fit(a, b endpoint) bool {
	first, second := all[a], all[b]
	return (first == second || first.real != "" && first.real == second.real) && first.provides[a] != second.provides[b]
}

// link makes two endpoints fit, unless what is already settled rules that out.
func (all endpoints) link(a, b endpoint) bool {
	if all.add(a).real == "" {
		a, b = b, a
	}
	kept, joining := all.add(a), all.add(b)
	if kept == joining || joining.real != "" {
		return all.fit(a, b)
	}
	swap := kept.provides[a] == joining.provides[b]
	for e, provides := range joining.provides {
		kept.provides[e], all[e] = provides != swap, kept
	}
	return true
}

// role says whether an endpoint provides, and its interface. Where no real charm decides, the side with fewer endpoints
// provides, as a database does for its clients, and the interface is named after it.
func (all endpoints) role(e endpoint) (provides bool, interfaceName string) {
	g := all[e]
	if g.real != "" {
		return g.provides[e], g.real
	}
	members := sorted(g.provides)
	sides := map[bool][]endpoint{}
	for _, member := range members {
		sides[g.provides[member]] = append(sides[g.provides[member]], member)
	}
	providing := g.provides[members[0]]
	if others := len(sides[!providing]); others > 0 && others < len(sides[providing]) {
		providing = !providing
	}
	first := sides[providing][0]
	return g.provides[e] == providing, "stub-" + first.charm + "-" + first.name
}
