package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/sshhost"
	"terraform-provider-juju/juju/client/transport"
)

// ManualHost is an existing host that is to become a machine, with the way to log in to it.
type ManualHost struct {
	sshhost.Login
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

// ProvisionManualMachine adds a host to the model and installs Juju's agent on it. If the installation fails, the
// machine is removed again. An ID is returned with an error only if that removal failed too.
func (m *Model) ProvisionManualMachine(ctx context.Context, host ManualHost) (string, error) {
	isHost := func(found Machine) bool { return found.instanceID == host.instanceID() && !found.Dying }
	current, err := m.Status(ctx)
	if err != nil {
		return "", err
	}
	if ids := current.machinesWhere(isHost); len(ids) > 0 {
		return "", &AlreadyExistsError{"a machine at", host.Address, m.UUID + ":" + ids[0]}
	}
	shell, err := sshhost.Dial(ctx, host.Login)
	if err != nil {
		return "", err
	}
	defer shell.Close()

	facts, err := shell.Prepare(ctx, host.AuthorizedKeys)
	if err != nil {
		return "", err
	}
	args := params.AddMachineParams{
		Base: new(baseArg(facts.Base)), InstanceId: instance.Id(host.instanceID()), Nonce: host.instanceID() + ":" + rand.Text(),
		HardwareCharacteristics: instance.HardwareCharacteristics{Arch: &facts.Arch, CpuCores: &facts.Cores, Mem: &facts.MemoryMiB},
	}
	id, err := m.addMachine(ctx, args, "", isHost)
	if err != nil {
		return id, err
	}
	if err = m.installAgent(ctx, shell, id, args.Nonce); err != nil && m.rollBackMachine(ctx, id) {
		return "", err
	}
	return id, err
}

func (m *Model) installAgent(ctx context.Context, shell *sshhost.Shell, id, nonce string) error {
	var reply params.ProvisioningScriptResult
	// Each call gives the agent a new password, and the script holds the latest.
	err := m.session.Write(ctx, func(conn *transport.Conn) error {
		return conn.Call("MachineManager", "ProvisioningScript", params.ProvisioningScriptParams{MachineId: id, Nonce: nonce},
			&reply)
	})
	if err != nil {
		return fmt.Errorf("getting the script that installs Juju's agent: %w", err)
	}
	if _, err := shell.RunAsRoot(ctx, reply.Script); err != nil {
		return fmt.Errorf("installing Juju's agent: %w. The host's /var/log/cloud-init-output.log has more", err)
	}
	return nil
}

// rollBackMachine removes a machine that was just added, and reports whether Juju
// agreed. It takes force, because there is no agent to take part.
func (m *Model) rollBackMachine(ctx context.Context, id string) bool {
	ctx, cancel := LastLook(ctx)
	defer cancel()
	permit, err := m.gate(ctx, Target{Machine: id}, Removal{Force: true, NoWait: true})
	if err == nil {
		err = m.session.Write(ctx, func(conn *transport.Conn) error { return permit.destroyMachine(conn, id) })
	}
	if err == nil {
		_ = m.awaitMachineGone(ctx, id) // Juju finishes the removal whether or not we see it
	}
	return err == nil
}
