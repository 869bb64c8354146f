package sshhost

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/juju/juju/core/arch"
	"github.com/juju/utils/v3"

	"terraform-provider-juju/juju/canon"
)

// Facts are what Juju needs to know about a host.
type Facts struct {
	Base, Arch       string
	Cores, MemoryMiB uint64
}

// Prepare checks that Juju can use the host, and then sets up the user "ubuntu" with the given public keys.
func (s *Shell) Prepare(ctx context.Context, authorizedKeys []string) (Facts, error) {
	output, err := s.RunAsRoot(ctx, factsScript)
	if err != nil {
		return Facts{}, fmt.Errorf("examining the host, where the user must be root or need no password for sudo: %w", err)
	}
	facts, err := parseFacts(output)
	if err != nil {
		return Facts{}, err
	}
	if _, err := s.RunAsRoot(ctx, ubuntuUserScript+authorizeScript(authorizedKeys)); err != nil {
		return Facts{}, fmt.Errorf(`setting up the user "ubuntu": %w`, err)
	}
	return facts, nil
}

// factsScript changes nothing.
const factsScript = `set -e
. /etc/os-release
echo "base=$ID@$VERSION_ID"
echo "arch=$(uname -m)"
echo "cores=$(getconf _NPROCESSORS_ONLN)"
echo "memory-kib=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)"
echo "agents=$(ls /etc/systemd/system /lib/systemd/system 2>/dev/null | grep -c '^jujud-machine-')"
`

func parseFacts(output string) (Facts, error) {
	facts := map[string]string{}
	for line := range strings.Lines(output) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		facts[name] = value
	}
	base, baseErr := canon.Base(facts["base"])
	cores, coresErr := strconv.ParseUint(facts["cores"], 10, 64)
	memory, memoryErr := strconv.ParseUint(facts["memory-kib"], 10, 64)
	switch {
	case errors.Join(baseErr, coresErr, memoryErr) != nil, base == "", facts["arch"] == "":
		return Facts{}, fmt.Errorf("the host does not describe itself as a Linux system that Juju can use: %.200q", output)
	case facts["agents"] != "0":
		return Facts{}, errors.New("the host already has a Juju agent. " +
			"If no model uses it any more, run /sbin/remove-juju-services there")
	}
	return Facts{Base: base, Arch: arch.NormaliseArch(facts["arch"]), Cores: cores, MemoryMiB: memory / 1024}, nil
}

// ubuntuUserScript sets up the account that Juju expects.
const ubuntuUserScript = `set -e
getent group ubuntu >/dev/null || groupadd ubuntu
getent passwd ubuntu >/dev/null || useradd --create-home --shell /bin/bash --gid ubuntu ubuntu
mkdir -p /etc/sudoers.d
(umask 0337; echo 'ubuntu ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/90-juju-ubuntu)
`

// authorizeScript adds keys to that account, and keeps those that it has.
func authorizeScript(keys []string) string {
	var script strings.Builder
	script.WriteString(`authorize() {
  printf '%s\n' "$1" | su ubuntu -s /bin/sh -c 'umask 077; IFS= read -r key; mkdir -p ~/.ssh
    grep -qsxF -e "$key" ~/.ssh/authorized_keys || printf "\n%s\n" "$key" >>~/.ssh/authorized_keys'
}
`)
	for _, key := range keys {
		script.WriteString("authorize " + utils.ShQuote(key) + "\n")
	}
	return script.String()
}
