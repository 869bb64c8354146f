package faultproxy

import (
	"fmt"
	"maps"
	"slices"
)

// Persona is the kind of controller that a Proxy claims to be. The zero value
// changes nothing.
type Persona struct {
	// ServerVersion, if set, replaces the version reported at login.
	ServerVersion string
	// MaxVersions hides the facade versions above these. A negative value hides
	// the whole facade.
	MaxVersions map[string]int
	// OnlyVersions offers just this version of a facade, real or not.
	OnlyVersions map[string]int

	// admit may refuse a call by the version that the client gave at login.
	admit func(clientVersion string, c call) *wireError
	// differences are keyed by "Facade.Method". Each repeats what a real server was seen or read to do, and says which.
	differences map[string]difference
	http        httpDifference
}

// Pose makes the Proxy claim to be that kind of controller at login, and refuse
// calls on the versions that it does not offer.
func (p *Proxy) Pose(persona Persona) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.persona = persona
}

// CapFacade hides one facade's versions above the given one.
func (p *Proxy) CapFacade(facade string, version int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	capped := map[string]int{}
	maps.Copy(capped, p.persona.MaxVersions)
	capped[facade] = version
	p.persona.MaxVersions = capped
}

func (p *Proxy) currentPersona() Persona {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.persona
}

func (p Persona) hides(facade string, version int) bool {
	if only, ok := p.OnlyVersions[facade]; ok {
		return version != only
	}
	highest, ok := p.MaxVersions[facade]
	return ok && version > highest
}

// refusal is Juju's own error for a call on a version that it lacks, or from a client that it does not take.
func (p Persona) refusal(clientVersion string, c call) *wireError {
	if p.admit != nil && c.Facade != "Admin" {
		if refusal := p.admit(clientVersion, c); refusal != nil {
			return refusal
		}
	}
	if !p.hides(c.Facade, c.Version) {
		return nil
	}
	return &wireError{fmt.Sprintf("unknown version (%d) of interface %q", c.Version, c.Facade), "not implemented"}
}

type facadeVersions struct {
	Name     string `json:"name"`
	Versions []int  `json:"versions"`
}

func (p Persona) offer(facades []facadeVersions) (offered []facadeVersions) {
	for _, facade := range facades {
		if only, ok := p.OnlyVersions[facade.Name]; ok {
			facade.Versions = []int{only}
		}
		facade.Versions = slices.DeleteFunc(facade.Versions, func(v int) bool { return p.hides(facade.Name, v) })
		if len(facade.Versions) > 0 {
			offered = append(offered, facade)
		}
	}
	return offered
}
