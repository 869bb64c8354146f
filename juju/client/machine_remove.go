package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// RemoveMachine removes a machine's units and then the machine, and waits until
// it is gone. Unless forced, it changes nothing on a machine whose containers stay.
func (m *Model) RemoveMachine(ctx context.Context, id string, how Removal) error {
	var machine Machine
	window := newRetryWindow()
	err := m.status.Await(ctx, func(s *Status) (done bool, waitingFor string, err error) {
		if machine, err = s.findMachine(id); err != nil || how.Force || len(machine.Containers) == 0 {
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
	// Its units' storage may still be on its way out.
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

// destroyMachine starts a removal. Juju starts it by itself when a machine's last unit goes.
func destroyMachine(conn *transport.Conn, id string, how Removal) error {
	args := params.DestroyMachinesParams{MachineTags: []string{machineTag(id)}, Force: how.Force, MaxWait: how.maxWait()}
	_, err := callOne(conn, "MachineManager", "DestroyMachineWithParams", args, func(r params.DestroyMachineResult) *params.Error { return r.Error })
	return ignoreNotFound(err)
}

// RemoveSpareHost removes the machine that a directive such as "lxd" added to
// hold a container that is now gone, unless something else has moved in.
func (m *Model) RemoveSpareHost(ctx context.Context, container, directive string) error {
	id, _ := hostOf(container)
	if _, named, ok := containerDirective(directive); !ok || named != "" || id == "" {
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
