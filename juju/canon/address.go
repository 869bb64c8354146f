package canon

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

const (
	sshPort           = 22
	sshAddressExample = "ubuntu@host.example.com:22"
)

// Neither a host nor a user may begin with a hyphen, which a command would read as an option.
var (
	hostPattern    = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	zonePattern    = regexp.MustCompile(`^[A-Za-z0-9_.-]*$`)
	sshUserPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@$-]*$`)
)

// Address returns "host:port", with defaultPort if text has no port. An IPv6 address with a port
// needs brackets; without them, all of it is the host.
func Address(text string, defaultPort int) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	example := "host.example.com:" + strconv.Itoa(defaultPort)
	if strings.Contains(text, "@") {
		// Not quoted, since what precedes the host may be a password.
		return "", fmt.Errorf("invalid address: it cannot contain a user name; a valid example is %q", example)
	}
	address, err := parseHostPort(text, defaultPort)
	if err != nil {
		return "", invalid("address", text, err, example)
	}
	return address, nil
}

// SSHAddress returns "user@host:port", or "host:port" if text names no user. The default port is 22.
func SSHAddress(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	user, hostPort, err := ParseSSHAddress(text)
	if user == "" {
		return hostPort, err
	}
	return user + "@" + hostPort, nil
}

// SSHAddressEqual reports whether a and b name the same user, host and port.
func SSHAddressEqual(a, b string) bool {
	return equalBy(SSHAddress, a, b)
}

// ParseSSHAddress splits "[user@]host[:port]" into the user, which may be "", and "host:port".
func ParseSSHAddress(text string) (user, hostPort string, err error) {
	host := strings.TrimSpace(text)
	if at := strings.LastIndex(host, "@"); at >= 0 {
		user, host = host[:at], host[at+1:]
		if !sshUserPattern.MatchString(user) {
			// Not quoted, since it may hold a password.
			return "", "", fmt.Errorf(`invalid SSH address: the text before "@" is not a user name; a valid example is %q`,
				sshAddressExample)
		}
	}
	if hostPort, err = parseHostPort(host, sshPort); err != nil {
		return "", "", invalid("SSH address", text, err, sshAddressExample)
	}
	return user, hostPort, nil
}

func parseHostPort(text string, defaultPort int) (string, error) {
	if strings.Contains(text, "/") {
		return "", errors.New("it must be a host and a port, without a scheme or a path")
	}
	host, port := text, strconv.Itoa(defaultPort)
	if splitHost, splitPort, err := net.SplitHostPort(text); err == nil {
		host, port = splitHost, splitPort
	} else if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		host = text[1 : len(text)-1]
	}
	host, err := canonicalHost(host)
	if err != nil {
		return "", err
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", fmt.Errorf("port %q is not a number from 1 to 65535", port)
	}
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), nil
}

func canonicalHost(host string) (string, error) {
	if host == "" {
		return "", errors.New("the host is missing")
	}
	if ip, err := netip.ParseAddr(host); err == nil && zonePattern.MatchString(ip.Zone()) {
		return ip.String(), nil
	}
	if !hostPattern.MatchString(host) {
		return "", fmt.Errorf("%q is neither a host name nor an IP address", host)
	}
	return strings.ToLower(host), nil
}
