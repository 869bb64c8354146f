package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/juju/juju/core/arch"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/utils/v3"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// ManualHost is a computer that exists, and the way to log in to it.
type ManualHost struct {
	transport.SSHLogin
	// AuthorizedKeys may log in as the user "ubuntu" afterwards, as `juju ssh` does.
	AuthorizedKeys []string
}

// instanceID is the one that Juju's CLI gives a host. The CLI knows only port 22.
func (h ManualHost) instanceID() string {
	if host, usual := strings.CutSuffix(h.Address, ":22"); usual {
		return "manual:" + strings.Trim(host, "[]")
	}
	return "manual:" + h.Address
}

// EnlistMachine installs Juju's agent on a host. If that fails the machine is
// taken out of the model again; the ID comes with an error only if it could not be.
func (m *Model) EnlistMachine(ctx context.Context, host ManualHost) (string, error) {
	isHost := func(found Machine) bool { return found.instanceID == host.instanceID() && !found.Dying }
	current, err := m.Status(ctx)
	if err != nil {
		return "", err
	}
	if ids := current.machinesWhere(isHost); len(ids) > 0 {
		return "", &TakenError{"a machine at", host.Address, m.UUID + ":" + ids[0]}
	}
	shell, err := transport.DialSSH(ctx, host.SSHLogin)
	if err != nil {
		return "", err
	}
	defer shell.Close()

	facts, err := shell.RunAsRoot(ctx, surveyScript)
	if err != nil {
		return "", fmt.Errorf("examining the host, where the user must be root or need no password for sudo: %w", err)
	}
	args, err := parseSurvey(facts)
	if err != nil {
		return "", err
	}
	if _, err := shell.RunAsRoot(ctx, ubuntuUserScript+authorizeScript(host.AuthorizedKeys)); err != nil {
		return "", fmt.Errorf(`setting up the user "ubuntu": %w`, err)
	}
	args.InstanceId, args.Nonce = instance.Id(host.instanceID()), host.instanceID()+":"+rand.Text()
	id, err := m.addMachine(ctx, args, "", isHost)
	if err != nil {
		return id, err
	}
	if err = m.installAgent(ctx, shell, id, args.Nonce); err != nil && m.withdrawMachine(ctx, id) {
		return "", err
	}
	return id, err
}

func (m *Model) installAgent(ctx context.Context, shell *transport.Shell, id, nonce string) error {
	var reply params.ProvisioningScriptResult
	// Each call gives the agent a new password, and the script holds the latest.
	err := m.session.Write(ctx, func(conn *transport.Conn) error {
		return conn.Call("MachineManager", "ProvisioningScript", params.ProvisioningScriptParams{MachineId: id, Nonce: nonce}, &reply)
	})
	if err != nil {
		return fmt.Errorf("getting the script that installs Juju's agent: %w", err)
	}
	if _, err := shell.RunAsRoot(ctx, reply.Script); err != nil {
		return fmt.Errorf("installing Juju's agent: %w. The host's /var/log/cloud-init-output.log has more", err)
	}
	return nil
}

// withdrawMachine removes a machine that was just added, and reports whether Juju
// agreed. It takes force, because there is no agent to take part.
func (m *Model) withdrawMachine(ctx context.Context, id string) bool {
	ctx, cancel := LastLook(ctx)
	defer cancel()
	err := m.session.Write(ctx, func(conn *transport.Conn) error { return destroyMachine(conn, id, Removal{Force: true, NoWait: true}) })
	if err == nil {
		_ = m.awaitMachineGone(ctx, id) // Juju finishes the removal whether or not we see it
	}
	return err == nil
}

// surveyScript changes nothing.
const surveyScript = `set -e
. /etc/os-release
echo "base=$ID@$VERSION_ID"
echo "arch=$(uname -m)"
echo "cores=$(getconf _NPROCESSORS_ONLN)"
echo "memory-kib=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)"
echo "agents=$(ls /etc/systemd/system /lib/systemd/system 2>/dev/null | grep -c '^jujud-machine-')"
`

func parseSurvey(output string) (args params.AddMachineParams, err error) {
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
		return args, fmt.Errorf("the host does not describe itself as a Linux system that Juju can use: %.200q", output)
	case facts["agents"] != "0":
		return args, errors.New("the host already has a Juju agent. If no model uses it any more, run /sbin/remove-juju-services there")
	}
	args.Base = new(baseArg(base))
	args.HardwareCharacteristics = instance.HardwareCharacteristics{
		Arch: new(arch.NormaliseArch(facts["arch"])), CpuCores: &cores, Mem: new(memory / 1024),
	}
	return args, nil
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
