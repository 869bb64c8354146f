package transport

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// address is one way to a controller.
type address struct {
	hostPort string
	prefix   string       // a path, for a controller behind an ingress
	tunnel   *portForward // if set, the way leads through the Kubernetes API
}

func (a address) String() string {
	if a.tunnel != nil {
		return a.tunnel.String()
	}
	return a.hostPort + a.prefix
}

func (a address) host() string {
	host, _, _ := net.SplitHostPort(a.hostPort)
	return host
}

func (a address) url(scheme, path string) *url.URL {
	return &url.URL{Scheme: scheme, Host: a.hostPort, Path: a.prefix + path}
}

// trust says which certificates a controller may show. One of them is always required.
type trust struct {
	pem        string
	roots      *x509.CertPool // nil when no CA certificate is known
	origin     string
	public     bool // the system's authorities count too
	publicName string
}

// configs lists the ways to verify a, the likeliest first.
func (t trust) configs(a address) []*tls.Config {
	var configs []*tls.Config
	add := func(roots *x509.CertPool, name string) {
		configs = append(configs, &tls.Config{RootCAs: roots, ServerName: name, MinVersion: tls.VersionTLS12})
	}
	if t.roots != nil {
		add(t.roots, "juju-apiserver") // the name in every certificate that a controller makes for itself
		add(t.roots, a.host())
	}
	if t.public && t.publicName != "" {
		add(nil, t.publicName)
	} else if t.public {
		add(nil, a.host())
	}
	return configs
}

// endpoint is a controller's addresses, and what this run has seen of them.
type endpoint struct {
	trust  trust
	origin string // where the addresses came from

	mu        sync.Mutex
	addresses []address // in the order to try
	notes     map[address]string
	firstTry  time.Time
	answered  bool
}

func newEndpoint(addresses []address, origin string, t trust) *endpoint {
	return &endpoint{trust: t, origin: origin, addresses: slices.Clone(addresses), notes: map[address]string{}}
}

func (e *endpoint) order() []address {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.addresses)
}

// learn adds the addresses that are new.
func (e *endpoint) learn(addresses []address) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range addresses {
		if !slices.Contains(e.addresses, a) {
			e.addresses = append(e.addresses, a)
		}
	}
}

func (e *endpoint) trying(a address) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.notes[a] == "" {
		e.notes[a] = "no answer"
	}
}

// won moves a to the front.
func (e *endpoint) won(a address) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answered, e.notes[a] = true, "connected"
	e.addresses = slices.Insert(e.without(a), 0, a)
}

// failed moves a to the back.
func (e *endpoint) failed(a address, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.notes[a] = err.Error()
	e.addresses = append(e.without(a), a)
}

func (e *endpoint) without(a address) []address {
	return slices.DeleteFunc(e.addresses, func(b address) bool { return a == b })
}

func (e *endpoint) markAnswered() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answered = true
}

func (e *endpoint) hasAnswered() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.answered
}

// timeLeft returns how much longer to wait for the controller's first answer. The first call starts the clock.
func (e *endpoint) timeLeft(timeout time.Duration) time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.answered {
		return math.MaxInt64
	}
	if e.firstTry.IsZero() {
		e.firstTry = time.Now()
	}
	return timeout - time.Since(e.firstTry)
}

// report gives each address and the last that was seen of it.
func (e *endpoint) report() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	lines := make([]string, len(e.addresses))
	for i, a := range e.addresses {
		note := e.notes[a]
		if note == "" {
			note = "not tried"
		}
		lines[i] = fmt.Sprintf("%s (%s)", a, note)
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func (e *endpoint) unreachable(timeout time.Duration) error {
	return Errorf(Unreachable, "the controller did not answer within %s (connection_timeout) at any address from %s: %s",
		timeout, e.origin, e.report())
}

func (e *endpoint) untrusted() error {
	against := "the system's authorities, since no ca_certificate is set"
	if e.trust.roots != nil {
		against = "the ca_certificate from " + e.trust.origin
	}
	return Errorf(Unclassified, "cannot verify the controller's certificate against %s: %s", against, e.report())
}
