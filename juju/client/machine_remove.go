package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// RemoveMachine removes a machine's units and then the machine, and waits until it is gone. Without Force, it first
// waits for the machine's containers to go, and fails with nothing changed if they stay.
func (m *Model) RemoveMachine(ctx context.Context, id string, how Removal) error {
	var machine Machine
	window := newRetryWindow()
	err := m.status.Await(ctx, func(s *Status) (done bool, waitingFor string, err error) {
		machine, err = s.findMachine(id)
		if err != nil || how.Force || len(machine.Containers) == 0 {
			return true, "", err
		}
		containers := strings.Join(machine.Containers, ", ")
		if slices.ContainsFunc(machine.Containers, s.isRemovingMachine) {
			window.extend()
		}
		if window.expired() {
			err = fmt.Errorf("it hosts the containers %s: remove them first", containers)
		}
		return false, "the containers " + containers + " to go", err
	})
	if err != nil {
		return err
	}
	if err := m.removeUnits(ctx, machine.Units, how); err != nil {
		return err
	}
	// Juju refuses while the storage of the removed units is still attached to the machine.
	err = writeWhenUnused(ctx, m.session, &retryWindow{}, func(conn *transport.Conn) error { return destroyMachine(conn, id, how) })
	if err != nil {
		return m.notFoundIfModelGone(ctx, err)
	}
	return m.awaitMachineGone(ctx, id)
}

func (m *Model) awaitMachineGone(ctx context.Context, id string) error {
	return m.status.Await(ctx, func(s *Status) (bool, string, error) {
		return !s.hasMachine(id), "machine " + id + " to go", nil
	})
}

func (s *Status) isRemovingMachine(id string) bool {
	machine, _ := s.findMachine(id)
	return machine.Dying || slices.ContainsFunc(machine.Units, func(u Unit) bool { return u.Dying })
}

// destroyMachine starts a machine's removal. The machine may be gone already, because Juju removes it with its last unit.
func destroyMachine(conn *transport.Conn, id string, how Removal) error {
	args := params.DestroyMachinesParams{MachineTags: []string{machineTag(id)}, Force: how.Force, MaxWait: how.maxWait()}
	_, err := callOne(conn, "MachineManager", "DestroyMachineWithParams", args,
		func(r params.DestroyMachineResult) *params.Error { return r.Error })
	return ignoreNotFound(err)
}

// RemoveSpareHost removes the host of a container that is gone, if the host is empty and Juju added it for that
// container. That is so for the directive "lxd", but not for "lxd:3", which names an existing machine.
func (m *Model) RemoveSpareHost(ctx context.Context, container, directive string) error {
	id, _ := hostOf(container)
	_, namedHost, isContainer := containerDirective(directive)
	if addedByJuju := isContainer && namedHost == "" && id != ""; !addedByJuju {
		return nil
	}
	current, err := m.status.Fresh(ctx)
	if err != nil {
		return err
	}
	if host, err := current.findMachine(id); err != nil || len(host.Units) > 0 || len(host.Containers) > 0 {
		return ignoreNotFound(err)
	}
	return m.RemoveMachine(ctx, id, Removal{})
}
