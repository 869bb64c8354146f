package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/core/model"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/juju/storage"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Machine is a machine or a container as status shows it.
type Machine struct {
	ID, Base, Hostname, Address string
	// Constraints include those that the model had when the machine was added.
	Constraints string
	// Placement is a directive that would put another machine in the same place, if status tells of one.
	Placement string
	// Containers are the IDs of those that it hosts itself, and Units the principal units that are on it.
	Containers []string
	Units      []Unit
	Dying      bool
	// IPAddresses leaves out those that only the machine itself or its link can reach.
	IPAddresses []string

	instanceID string
	instance   params.DetailedStatus
}

// InstanceID returns the cloud's ID for the machine, or "" until the cloud has made it.
func (m Machine) InstanceID() string {
	if m.instanceID == "pending" {
		return ""
	}
	return m.instanceID
}

// MachineSpec describes a machine to add. Every field may be empty.
type MachineSpec struct{ Base, Constraints, Placement, Disks string }

// hostOf splits a container's ID. Both results are "" for any other machine.
func hostOf(id string) (host, kind string) {
	parts := strings.Split(id, "/")
	if len(parts) < 3 {
		return "", ""
	}
	return strings.Join(parts[:len(parts)-2], "/"), parts[len(parts)-2]
}

// PlacementFits reports whether the machine with that ID could have come from the directive.
func PlacementFits(id, directive string) bool {
	wantedKind, wantedHost, container := containerDirective(directive)
	host, kind := hostOf(id)
	if !container {
		return kind == ""
	}
	return kind == wantedKind && host == cmp.Or(wantedHost, host)
}

func (s *Status) describeMachine(raw params.MachineStatus) Machine {
	machine := Machine{
		ID: raw.Id, Base: baseText(raw.Base), Hostname: raw.Hostname, Address: raw.DNSName, Constraints: raw.Constraints,
		Containers: slices.Sorted(maps.Keys(raw.Containers)), Dying: isDying(raw.AgentStatus.Life),
		IPAddresses: raw.IPAddresses, instanceID: string(raw.InstanceId), instance: raw.InstanceStatus,
	}
	hardware, err := instance.ParseHardware(raw.Hardware)
	if host, kind := hostOf(raw.Id); kind != "" {
		machine.Placement = kind + ":" + host
	} else if err == nil && hardware.AvailabilityZone != nil && *hardware.AvailabilityZone != "" {
		machine.Placement = "zone=" + *hardware.AvailabilityZone
	}
	machine.Units = slices.Clone(s.principalsOn[raw.Id])
	slices.SortFunc(machine.Units, compareUnits)
	return machine
}

func (s *Status) findMachine(id string) (Machine, error) {
	raw, ok := s.machine(id)
	if !ok {
		return Machine{}, &NotFoundError{"machine", id}
	}
	return s.describeMachine(raw), nil
}

func (s *Status) hasMachine(id string) bool {
	_, ok := s.machine(id)
	return ok
}

// machinesWhere lists the IDs of the machines and containers that match.
func (s *Status) machinesWhere(matches func(Machine) bool) (ids []string) {
	var visit func(map[string]params.MachineStatus)
	visit = func(machines map[string]params.MachineStatus) {
		for id, raw := range machines {
			if matches(s.describeMachine(raw)) {
				ids = append(ids, id)
			}
			visit(raw.Containers)
		}
	}
	visit(s.full.Machines)
	return ids
}

// Machine reads a machine or a container.
func (m *Model) Machine(ctx context.Context, id string) (Machine, error) {
	current, err := m.status.Containing(ctx, func(s *Status) bool { return s.hasMachine(id) })
	if err != nil {
		return Machine{}, err
	}
	return current.findMachine(id)
}

// AddMachine asks for a machine and returns its ID, without waiting for it to start.
func (m *Model) AddMachine(ctx context.Context, spec MachineSpec) (string, error) {
	args, err := m.machineArgs(ctx, spec)
	if err != nil {
		return "", err
	}
	// A machine that a deployment adds at the same time has a unit or a container, and so is not mistaken for this one.
	return m.addMachine(ctx, args, spec.Placement, func(found Machine) bool {
		empty := len(found.Units) == 0 && len(found.Containers) == 0
		baseFits := spec.Base == "" || canon.BaseEqual(spec.Base, found.Base)
		return empty && baseFits && PlacementFits(found.ID, spec.Placement) &&
			canon.MachineConstraintsSatisfied(spec.Constraints, found.Constraints, found.Constraints)
	})
}

// CheckMachinePlacement returns an error if the controller cannot add a machine with that placement directive, which may be
// "".
func CheckMachinePlacement(ctx context.Context, require Requirer, directive string) error {
	if directive == "" || placementKind(directive) != anywhere {
		return nil
	}
	return require.or(ctx, transport.MachineZones, `for a zone, use the constraint "zones"`)
}

// CheckMachineDisks is CheckMachinePlacement for disks, which a controller that cannot add them ignores.
func CheckMachineDisks(ctx context.Context, require Requirer, disks string) error {
	if disks == "" {
		return nil
	}
	return require.or(ctx, transport.MachineDisks, "give the application storage_directives instead")
}

func (m *Model) machineArgs(ctx context.Context, spec MachineSpec) (args params.AddMachineParams, err error) {
	err = errors.Join(CheckMachinePlacement(ctx, m.Require, spec.Placement), CheckMachineDisks(ctx, m.Require, spec.Disks))
	if err != nil {
		return args, err
	}
	if spec.Base != "" {
		args.Base = new(baseArg(spec.Base))
	}
	if spec.Placement != "" {
		placement, err := m.placementArgs(ctx, spec.Placement)
		if err != nil {
			return args, err
		}
		args.Placement = placement[0]
		if _, _, container := containerDirective(spec.Placement); !container && spec.Constraints == "" {
			// After a cloud's directive, Juju would leave the model's constraints out.
			if spec.Constraints, err = m.constraints.Recent(ctx); err != nil {
				return args, err
			}
		}
	}
	if spec.Disks != "" {
		disks, err := canon.ParseStorage(spec.Disks)
		if err != nil {
			return args, err
		}
		args.Disks = []storage.Constraints{{Pool: disks.Pool, Size: cmp.Or(disks.SizeMiB, 1024), Count: max(disks.Count, 1)}}
	}
	args.Constraints, err = m.constraintsArg(ctx, spec.Constraints)
	return args, err
}

// addMachine adds one machine. If the reply is lost, it looks for a new machine for which fits is true.
func (m *Model) addMachine(
	ctx context.Context, args params.AddMachineParams, directive string, fits func(Machine) bool,
) (string, error) {
	before, err := m.status.Fresh(ctx)
	if err != nil {
		return "", err
	}
	release, err := m.client.locks.Lock(ctx, "adding a machine to model", m.UUID)
	if err != nil {
		return "", err
	}
	defer release()
	args.Jobs = []model.MachineJob{model.JobHostUnits}
	id, err := m.createOnce(ctx, creation{
		kind:    "machine",
		request: func(conn *transport.Conn) (string, error) { return requestMachine(conn, args) },
		candidates: func(ctx context.Context) ([]string, error) {
			now, err := m.status.Fresh(ctx)
			if err != nil {
				return nil, err
			}
			return now.machinesWhere(func(found Machine) bool { return !before.hasMachine(found.ID) && fits(found) }), nil
		},
		discard: func(ctx context.Context, id string) error {
			agentless := args.InstanceId != "" // a manual machine gets its agent later
			target := Target{Machine: id, Placement: directive}
			shown, err := m.lossOfUndoing(ctx, target, before)
			if err == nil {
				_, err = m.RemoveMachine(ctx, target, Removal{Shown: shown, Force: agentless, NoWait: agentless})
			}
			return err
		},
	})
	if IsUnconfirmed(err) {
		// The request has no field for an IdempotencyToken, so a later run could not tell this machine from somebody else's.
		return "", fmt.Errorf("%w: if `juju machines` lists a machine that no resource manages, import or remove it", err)
	}
	return id, err
}

func requestMachine(conn *transport.Conn, args params.AddMachineParams) (string, error) {
	reply, err := call[params.AddMachinesResults](conn, "MachineManager", "AddMachines",
		params.AddMachines{MachineParams: []params.AddMachineParams{args}})
	switch {
	case err != nil:
		return "", err
	case len(reply.Machines) != 1:
		return "", fmt.Errorf("the controller answered with %d machines, not one", len(reply.Machines))
	case reply.Machines[0].Error != nil:
		return "", reply.Machines[0].Error
	}
	return reply.Machines[0].Machine, nil
}

// AwaitHostname waits until a machine's agent has started and reported its hostname.
func (m *Model) AwaitHostname(ctx context.Context, id string) (Machine, error) {
	return m.awaitMachine(ctx, id, func(machine Machine) (bool, string) { return machine.Hostname != "", "the hostname" })
}

// AwaitIPAddresses waits until a machine has an address for each condition of canon.MatchIPAddresses.
func (m *Model) AwaitIPAddresses(ctx context.Context, id string, conditions []string) (Machine, error) {
	return m.awaitMachine(ctx, id, func(machine Machine) (bool, string) {
		_, unmet := canon.MatchIPAddresses(machine.IPAddresses, conditions)
		return unmet == "", fmt.Sprintf("an address that is %q among the addresses %v", unmet, machine.IPAddresses)
	})
}

func (m *Model) awaitMachine(
	ctx context.Context, id string, ready func(Machine) (done bool, waitingFor string),
) (machine Machine, err error) {
	err = m.status.Await(ctx, func(s *Status) (_ bool, _ string, err error) {
		machine, err = s.findMachine(id)
		if err == nil && machine.instance.Status == status.ProvisioningError.String() {
			err = fmt.Errorf("the cloud could not start machine %s: %s", id, machine.instance.Info)
		}
		done, waitingFor := ready(machine)
		state := strings.TrimSuffix(machine.instance.Status+": "+machine.instance.Info, ": ")
		return done, fmt.Sprintf("%s of machine %s (%s)", waitingFor, id, state), err
	})
	return machine, err
}
