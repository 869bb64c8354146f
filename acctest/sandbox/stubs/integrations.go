package stubs

import (
	"cmp"
	"slices"
	"strings"

	jujucharm "github.com/juju/charm/v12"
)

// jujuInfo names the endpoint that every principal provides without declaring it, and its interface.
const jujuInfo = "juju-info"

// end is one side of an integration. Its endpoint is "" if the configuration leaves that to Juju.
type end struct {
	*charm
	endpoint string
}

func (e end) key() endpoint { return endpoint{e.name, e.endpoint} }

type pair struct {
	address string
	a, b    end
	// guessed is set if b is only one of the offers that the integration may consume.
	guessed bool
}

// certainty is least for the pairs that leave the most open.
func (p pair) certainty() int {
	if p.guessed {
		return -1
	}
	return min(len(p.a.endpoint), 1) + min(len(p.b.endpoint), 1)
}

func (in *inference) addIntegrations(integrations, offers []*resource) {
	var pairs []pair
	for _, r := range integrations {
		if len(r.Application) == 2 {
			pairs = append(pairs, in.pairsOf(r, offers)...)
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.certainty(), p.certainty()) })
	for _, p := range pairs {
		if !in.integrate(p.a, p.b) && !p.guessed {
			in.warn("%s will fail: the other integrations leave no way for the endpoints of %s and %s to fit.", p.address, p.a.name, p.b.name)
		}
	}
	for _, offer := range offers {
		for _, c := range in.applications[offer.ApplicationName] {
			for _, name := range offeredBy(offer) {
				in.need(end{c, name})
			}
		}
	}
}

// need makes sure that an endpoint exists, though nothing in the plan is on its other side.
func (in *inference) need(e end) {
	if e.endpoint != "" && e.endpoint != jujuInfo && e.real == nil {
		in.endpoints.add(e.key())
	}
}

func offeredBy(offer *resource) []string {
	if len(offer.Endpoints) > 0 {
		return offer.Endpoints
	}
	return []string{offer.Endpoint}
}

func (in *inference) pairsOf(r *resource, offers []*resource) (pairs []pair) {
	own, other := r.Application[0], r.Application[1]
	if own.OfferURL != "" || in.applications[own.Name] == nil {
		own, other = other, own
	}
	var partners []end
	guessed := false
	if other.OfferURL == "" {
		for _, c := range in.applications[other.Name] {
			partners = append(partners, end{c, other.Endpoint})
		}
	}
	if partners == nil {
		offers, guessed = consumedBy(r, other, offers)
		for _, offer := range offers {
			name := offeredBy(offer)[0]
			if wanted := cmp.Or(other.Endpoint, own.Endpoint); slices.Contains(offeredBy(offer), wanted) {
				name = wanted
			}
			for _, c := range in.applications[offer.ApplicationName] {
				partners = append(partners, end{c, name})
			}
		}
	}
	for _, c := range in.applications[own.Name] {
		if partners == nil {
			in.need(end{c, own.Endpoint})
		}
		for _, partner := range partners {
			pairs = append(pairs, pair{r.address, end{c, own.Endpoint}, partner, guessed})
		}
	}
	if pairs == nil {
		in.warn("%s names an application or an offer that is not in the plan, or whose name is not known until apply.", r.address)
	}
	return pairs
}

// consumedBy returns the offers that a side of an integration may stand for, and whether that is a guess among several.
func consumedBy(integration *resource, s side, offers []*resource) (found []*resource, guessed bool) {
	// narrow keeps the offers that match, unless none does.
	narrow := func(matches func(*resource) bool) bool {
		kept := slices.DeleteFunc(slices.Clone(offers), func(offer *resource) bool { return !matches(offer) })
		if len(kept) > 0 {
			offers = kept
		}
		return len(kept) > 0
	}
	behind := offersBehind(integration)
	switch {
	case s.OfferURL != "":
		url, _, _ := strings.Cut(s.OfferURL[strings.LastIndex(s.OfferURL, ".")+1:], ":")
		if !narrow(func(offer *resource) bool { return cmp.Or(offer.Name, offer.ApplicationName) == url }) {
			return nil, false
		}
	case narrow(func(offer *resource) bool {
		return offer.plan == integration.plan && slices.Contains(behind, withoutKeys(offer.address))
	}):
	case s.Name != "":
		return nil, false
	}
	narrow(func(offer *resource) bool { return slices.Contains(offeredBy(offer), s.Endpoint) })
	return offers, len(offers) > 1
}

// integrate gives both charms what Juju needs in order to integrate them, and reports whether that was possible.
func (in *inference) integrate(a, b end) bool {
	if a.endpoint == "" {
		a, b = b, a
	}
	if a.endpoint == jujuInfo || b.endpoint == jujuInfo || a.endpoint == "" && in.attaches(a) != in.attaches(b) && !in.fit(a, b) {
		return in.attach(a, b)
	}
	switch {
	case a.real != nil && b.real != nil, in.fit(a, b):
		return true
	case a.endpoint == "" && b.real != nil:
		a, b = b, a
	}
	if a.endpoint == "" {
		a.endpoint = in.choose(a, b)
	}
	if b.endpoint == "" {
		b.endpoint = in.choose(b, a)
	}
	for _, e := range [][2]end{{a, b}, {b, a}} {
		if principal := e[0].real; principal != nil && !principal.Subordinate {
			e[1].subordinate = e[1].subordinate || principal.CombinedRelations()[e[0].endpoint].Scope == jujucharm.ScopeContainer
		}
	}
	return a.endpoint != "" && b.endpoint != "" && in.endpoints.link(a.key(), b.key())
}

// candidates returns the endpoints that a side may mean.
func (in *inference) candidates(e end) []endpoint {
	return slices.DeleteFunc(in.endpoints.of(e.name), func(c endpoint) bool { return e.endpoint != "" && c.name != e.endpoint })
}

func (in *inference) fit(a, b end) bool {
	return slices.ContainsFunc(in.candidates(a), func(first endpoint) bool {
		return slices.ContainsFunc(in.candidates(b), func(second endpoint) bool { return in.endpoints.fit(first, second) })
	})
}

// choose names the endpoint of a side that leaves it out. A stand-in gets a new one. For a real charm it is a guess.
func (in *inference) choose(e, other end) string {
	if e.real == nil {
		name := cmp.Or(other.endpoint, other.name)
		for in.endpoints[endpoint{e.name, name}] != nil {
			name += "-" + other.name
		}
		return name
	}
	workload := strings.TrimSuffix(other.name, "-k8s")
	likelihood := func(candidate endpoint) int {
		_, interfaceName := in.endpoints.role(candidate)
		switch {
		case candidate.name == other.endpoint:
			return 2
		case strings.Contains(strings.ReplaceAll(candidate.name+" "+interfaceName, "_", "-"), workload):
			return 1
		}
		return 0
	}
	candidates := in.candidates(e)
	if len(candidates) == 0 {
		return ""
	}
	best := slices.MaxFunc(candidates, func(a, b endpoint) int { return cmp.Compare(likelihood(a), likelihood(b)) })
	if likelihood(best) == 0 && len(candidates) > 1 {
		in.warn("The stand-in for %s integrates with %s, which is a guess. Name the endpoint in the configuration to settle it.", other.name, best)
	}
	return best.name
}

// attaches reports whether a charm is a subordinate that takes any principal.
func (in *inference) attaches(e end) bool {
	overJujuInfo := func(own endpoint) bool { return in.endpoints[own].real == jujuInfo }
	return e.subordinate && (e.real == nil || slices.ContainsFunc(in.endpoints.of(e.name), overJujuInfo))
}

// attach integrates a subordinate with its principal's juju-info.
func (in *inference) attach(a, b end) bool {
	if b.subordinateRank() > a.subordinateRank() {
		a, b = b, a
	}
	if a.subordinateRank() == b.subordinateRank() {
		in.warn("One of %s and %s is a subordinate. Say which with -subordinate.", a.name, b.name)
		return true
	}
	if a.real != nil {
		return true
	}
	a.subordinate = true
	if a.endpoint != "" {
		in.endpoints.declare(a.key(), false, jujuInfo)
		return in.endpoints[a.key()].real == jujuInfo
	}
	return true
}

// subordinateRank is greater for the side of an integration over juju-info that is more likely the subordinate.
func (e end) subordinateRank() int {
	switch {
	case e.endpoint != "" && e.endpoint != jujuInfo:
		return 4
	case e.subordinate:
		return 3
	case e.real != nil:
		return -1
	case !e.hasUnits:
		return 2
	case e.endpoint == "":
		return 1
	}
	return 0
}
