package transport

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

const (
	defaultPort              = 17070
	defaultConnectionTimeout = 30 * time.Second
	hidden                   = "(hidden)"
	byteOrderMark            = "\ufeff"
)

// Settings say where a controller is and how to log in to it.
type Settings struct {
	addresses         []address
	addressOrigin     string
	trust             trust
	credentials       credentials
	connectionTimeout time.Duration
	described         []Setting
}

// Setting is one setting in a form that is safe to print.
type Setting struct{ Name, Value, Origin string }

// Describe lists the settings in use and where each came from. Secrets are hidden.
func (s *Settings) Describe() []Setting { return slices.Clone(s.described) }

// ConnectionTimeout is how long a controller may take to answer for the first time.
func (s *Settings) ConnectionTimeout() time.Duration { return s.connectionTimeout }

// String keeps secrets out of formatted output.
func (s *Settings) String() string { return fmt.Sprint(s.described) }

func (s *Settings) describe(name, shown, origin string) {
	s.described = append(s.described, Setting{name, shown, origin})
}

func (s *Settings) endpoint() *endpoint { return newEndpoint(s.addresses, s.addressOrigin, s.trust) }

// value is a setting's text and where it came from.
type value struct{ text, origin string }

func (v value) isSet() bool { return v.text != "" }

// or returns v, or other if v is not set.
func (v value) or(other value) value {
	if v.isSet() {
		return v
	}
	return other
}

func trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)) }

// parseAddresses reads a list separated by commas or lines.
func parseAddresses(v value) ([]address, error) {
	var addresses []address
	for _, item := range strings.FieldsFunc(v.text, func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		a, err := parseAddress(item)
		if err != nil {
			return nil, fmt.Errorf("controller_addresses from %s: %w", v.origin, err)
		}
		if !slices.Contains(addresses, a) {
			addresses = append(addresses, a)
		}
	}
	if len(addresses) == 0 {
		return nil, fmt.Errorf("controller_addresses from %s holds no address", v.origin)
	}
	return addresses, nil
}

func parseAddress(text string) (address, error) {
	if strings.Contains(text, "@") {
		return address{}, fmt.Errorf("an address cannot hold a user or a password; set username and password")
	}
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		if !slices.Contains([]string{"wss", "https", "ws", "http"}, strings.ToLower(scheme)) {
			return address{}, fmt.Errorf("%q has the scheme %q; write host:port", text, scheme)
		}
		text = rest
	}
	host, path, _ := strings.Cut(text, "/")
	hostPort, err := canon.Address(host, defaultPort)
	if err != nil {
		return address{}, err
	}
	return address{hostPort: hostPort, prefix: strings.TrimSuffix(strings.TrimRight("/"+path, "/"), "/api")}, nil
}

func joinAddresses(addresses []address) string {
	texts := make([]string, len(addresses))
	for i, a := range addresses {
		texts[i] = a.String()
	}
	return strings.Join(texts, ", ")
}

// parseTrust reads PEM certificates however they are indented or broken into lines.
// With no text, the system's authorities are trusted. Errors never quote the text, which may hold a key.
func parseTrust(v value) (trust, error) {
	if trim(v.text) == "" {
		return trust{public: true}, nil
	}
	t := trust{roots: x509.NewCertPool(), origin: v.origin}
	if err := localfile.Small.CheckText(v.text); err != nil {
		return t, fmt.Errorf("ca_certificate from %s: %w", v.origin, err)
	}
	blocks := strings.Split(v.text, "-----BEGIN CERTIFICATE-----")[1:]
	if len(blocks) == 0 {
		return t, fmt.Errorf("ca_certificate from %s holds no PEM certificate: it takes the text that starts with "+
			"-----BEGIN CERTIFICATE-----, not a path or base64", v.origin)
	}
	for _, block := range blocks {
		body, _, complete := strings.Cut(block, "-----END CERTIFICATE-----")
		body = strings.NewReplacer(`\n`, "", `\r`, "").Replace(body)
		der, err := base64.StdEncoding.DecodeString(strings.Join(strings.FieldsFunc(body, unicode.IsSpace), ""))
		if !complete || err != nil {
			return t, fmt.Errorf("ca_certificate from %s is cut short or damaged", v.origin)
		}
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return t, fmt.Errorf("ca_certificate from %s is not a valid certificate: %w", v.origin, err)
		}
		t.roots.AddCert(certificate)
		t.pem += string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	return t, nil
}

// ParseTimeout reads a connection_timeout: a number of seconds, or a duration such as "2m".
func ParseTimeout(text string) (time.Duration, error) {
	duration := strings.TrimSpace(text)
	if _, err := strconv.ParseFloat(duration, 64); err == nil {
		duration += "s"
	}
	timeout, err := time.ParseDuration(duration)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration, such as 30 (seconds) or \"2m\"", text)
	}
	return timeout, nil
}
