package front

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
)

// Login is a login request as it was sent on the wire.
type Login struct {
	// Address is the address of the Front that it came to.
	Address string `json:"-"`
	// Model is the model's UUID, or Controller.
	Model string `json:"-"`
	// Method and Version name the call on the Admin facade.
	Method  string `json:"-"`
	Version int    `json:"-"`
	// Params is the whole request, of which the rest are the usual parts.
	Params json.RawMessage `json:"-"`

	AuthTag      string            `json:"auth-tag"`
	Password     string            `json:"credentials"`
	Macaroons    []json.RawMessage `json:"macaroons"`
	ClientID     string            `json:"client-id"`
	ClientSecret string            `json:"client-secret"`
	SessionToken string            `json:"session-token"`
}

func isLogin(call string) bool { return strings.HasPrefix(call, "Admin.Login") }

func (f *Front) recordLogin(address, model string, c call) {
	login := Login{Address: address, Model: model, Method: c.Method, Version: c.Version, Params: c.Params}
	_ = json.Unmarshal(c.Params, &login) // Params keeps a request of another shape.
	f.mu.Lock()
	defer f.mu.Unlock()
	f.logins = append(f.logins, login)
}

// Persona is the kind of controller that a Front claims to be. The zero value
// changes nothing.
type Persona struct {
	// ServerVersion, if set, replaces the version reported at login.
	ServerVersion string
	// MaxVersions hides the facade versions above these. A negative value hides
	// the whole facade.
	MaxVersions map[string]int
	// OnlyVersions offers just this version of a facade, real or not.
	OnlyVersions map[string]int
}

// Juju29 offers only the facade versions of a late Juju 2.9.
func Juju29() Persona {
	return Persona{ServerVersion: "2.9.49", MaxVersions: map[string]int{
		"Application": 15, "ApplicationOffers": 4, "Charms": 5, "Client": 6, "Controller": 11,
		"MachineManager": 9, "ModelManager": 9, "SSHClient": 4, "SecretBackends": -1, "Secrets": 1, "Storage": 6,
	}}
}

// Juju4 logs clients in as Juju 4 does, with facade versions that a 3.6 client lacks.
func Juju4() Persona {
	return Persona{
		ServerVersion: "4.0.0",
		MaxVersions:   map[string]int{"AllWatcher": -1},
		OnlyVersions:  map[string]int{"MachineManager": 11, "ModelManager": 11},
	}
}

// Pose makes the Front claim to be that kind of controller at login, and refuse
// calls on the versions that it does not offer.
func (f *Front) Pose(persona Persona) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.persona = persona
}

// CapFacade hides one facade's versions above the given one.
func (f *Front) CapFacade(facade string, version int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	capped := map[string]int{}
	maps.Copy(capped, f.persona.MaxVersions)
	capped[facade] = version
	f.persona.MaxVersions = capped
}

func (f *Front) currentPersona() Persona {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.persona
}

func (p Persona) hides(facade string, version int) bool {
	if only, ok := p.OnlyVersions[facade]; ok {
		return version != only
	}
	highest, ok := p.MaxVersions[facade]
	return ok && version > highest
}

// refusal is Juju's own error for a call on a version that it lacks.
func (p Persona) refusal(c call) *wireError {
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

type hostPort struct {
	Value string `json:"value"`
	Type  string `json:"type"`
	Scope string `json:"scope"`
	Port  int    `json:"port"`
}

// Advertise sets the addresses that clients learn at login. At first they are
// the Front's own three.
func (f *Front) Advertise(addresses ...string) error {
	advertised := make([]hostPort, len(addresses))
	for i, address := range addresses {
		host, portText, err := net.SplitHostPort(address)
		if err != nil {
			return err
		}
		port, err := strconv.Atoi(portText)
		if err != nil {
			return fmt.Errorf("address %s: the port is not a number", address)
		}
		advertised[i] = hostPort{Value: host, Type: hostType(host), Scope: "local-cloud", Port: port}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advertised = advertised
	return nil
}

func hostType(host string) string {
	switch ip := net.ParseIP(host); {
	case ip == nil:
		return "hostname"
	case ip.To4() == nil:
		return "ipv6"
	default:
		return "ipv4"
	}
}

// rewriteLogin changes a login's result, and keeps the fields that it does not know.
func (f *Front) rewriteLogin(response json.RawMessage) (json.RawMessage, error) {
	var fields map[string]any
	var result struct {
		Facades []facadeVersions `json:"facades"`
	}
	if err := json.Unmarshal(response, &result); err != nil {
		return nil, err
	}
	if len(result.Facades) == 0 {
		return response, nil // The client is asked to discharge a macaroon first.
	}
	if err := json.Unmarshal(response, &fields); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	fields["servers"] = slices.Collect(slices.Chunk(f.advertised, 1))
	fields["facades"] = f.persona.offer(result.Facades)
	if f.persona.ServerVersion != "" {
		fields["server-version"] = f.persona.ServerVersion
	}
	return json.Marshal(fields)
}
