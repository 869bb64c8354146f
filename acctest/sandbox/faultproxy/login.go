package faultproxy

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

// Login is a login request as it was sent on the wire.
type Login struct {
	// Address is the address of the Proxy that it came to.
	Address string `json:"-"`
	// Model is the model's UUID, or Controller.
	Model string `json:"-"`
	// Method and Version name the call on the Admin facade.
	Method  string `json:"-"`
	Version int    `json:"-"`
	// Params is the whole request, of which the rest are the usual parts.
	Params json.RawMessage `json:"-"`

	AuthTag       string            `json:"auth-tag"`
	Password      string            `json:"credentials"`
	Macaroons     []json.RawMessage `json:"macaroons"`
	ClientID      string            `json:"client-id"`
	ClientSecret  string            `json:"client-secret"`
	SessionToken  string            `json:"session-token"`
	ClientVersion string            `json:"client-version"`
}

func isLogin(call string) bool { return strings.HasPrefix(call, "Admin.Login") }

func (p *Proxy) recordLogin(address, model string, c call) Login {
	login := Login{Address: address, Model: model, Method: c.Method, Version: c.Version, Params: c.Params}
	_ = json.Unmarshal(c.Params, &login) // Params keeps a request of another shape.
	p.mu.Lock()
	defer p.mu.Unlock()
	p.logins = append(p.logins, login)
	return login
}

type hostPort struct {
	Value string `json:"value"`
	Type  string `json:"type"`
	Scope string `json:"scope"`
	Port  int    `json:"port"`
}

// Advertise sets the addresses that clients learn at login. At first they are
// the Proxy's own three.
func (p *Proxy) Advertise(addresses ...string) error {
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
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advertised = advertised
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
func (p *Proxy) rewriteLogin(response json.RawMessage) (json.RawMessage, error) {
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
	p.mu.Lock()
	defer p.mu.Unlock()
	fields["servers"] = slices.Collect(slices.Chunk(p.advertised, 1))
	fields["facades"] = p.persona.offer(result.Facades)
	if p.persona.ServerVersion != "" {
		fields["server-version"] = p.persona.ServerVersion
	}
	return json.Marshal(fields)
}
