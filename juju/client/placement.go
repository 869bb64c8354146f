package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/core/instance"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Platform is what a machine runs. Arch is "" until the machine has started, unless its constraints tell.
type Platform struct{ Machine, Base, Arch string }

// placementMachines picks the directives that name a machine outright.
func placementMachines(directives []string) []string {
	return slices.DeleteFunc(slices.Clone(directives), func(directive string) bool { return !isMachineID(directive) })
}

// PlacementHosts lists the machines that directives name, outright or as the host of a container, each once.
func PlacementHosts(directives []string) []string {
	ids := placementMachines(directives)
	for _, directive := range directives {
		if _, host, container := containerDirective(directive); container && host != "" {
			ids = append(ids, host)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Platforms describes the machines that directives name outright, from which Juju takes a charm's base and architecture.
// If one is missing, it returns the others with a NotFoundError.
func (m *Model) Platforms(ctx context.Context, directives []string) ([]Platform, error) {
	ids := placementMachines(directives)
	if len(ids) == 0 {
		return nil, nil
	}
	status, err := m.status.Containing(ctx, func(s *Status) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return !s.hasMachine(id) })
	})
	if err != nil {
		return nil, err
	}
	return status.platforms(ids)
}

func (s *Status) platforms(ids []string) (platforms []Platform, err error) {
	for _, id := range ids {
		machine, ok := s.machine(id)
		if !ok {
			err = &NotFoundError{"machine", id}
			continue
		}
		platform := Platform{Machine: id, Base: baseText(machine.Base), Arch: canon.ConstraintsArch(machine.Constraints)}
		if hardware, err := instance.ParseHardware(machine.Hardware); err == nil && hardware.Arch != nil {
			platform.Arch = *hardware.Arch
		}
		platforms = append(platforms, platform)
	}
	return platforms, err
}

// awaitPlatforms is Platforms once the machines have started: Juju needs their architecture to pick the charm.
func (m *Model) awaitPlatforms(ctx context.Context, directives []string) (platforms []Platform, err error) {
	ids := placementMachines(directives)
	if len(ids) == 0 {
		return nil, nil
	}
	err = m.status.Await(ctx, func(status *Status) (done bool, waitingFor string, err error) {
		for _, id := range ids {
			machine, ok := status.machine(id)
			switch {
			case !ok:
				return false, "", fmt.Errorf("model %q has no machine %q", m.Name, id)
			case machine.InstanceStatus.Status == "provisioning error":
				return false, "", fmt.Errorf("machine %s did not start: %s", id, machine.InstanceStatus.Info)
			case machine.InstanceId == "" || machine.InstanceId == "pending":
				return false, fmt.Sprintf("machine %s to start (%s)", id, machine.InstanceStatus.Status), nil
			}
		}
		platforms, err = status.platforms(ids)
		return true, "", err
	})
	return platforms, err
}

func isMachineID(directive string) bool { return names.IsValidMachine(directive) }

// containerDirective splits "lxd" or "lxd:0". Anything else is not a container.
func containerDirective(directive string) (kind, host string, ok bool) {
	kind, host, _ = strings.Cut(directive, ":")
	return kind, host, kind == "lxd" || kind == "kvm"
}

// The kinds of placement directive, from the most specific to the least.
const (
	onMachine = iota
	containerOnMachine
	containerAnywhere
	anywhere
)

func placementKind(directive string) int {
	_, host, container := containerDirective(directive)
	switch {
	case isMachineID(directive):
		return onMachine
	case container && host != "":
		return containerOnMachine
	case container:
		return containerAnywhere
	}
	return anywhere
}

// placedAt reports whether a unit could have been placed by the directive. Juju keeps no record of a cloud's directive,
// such as "zone=a", so that matches any unit.
func placedAt(u Unit, directive string) bool {
	kind, host, container := containerDirective(directive)
	switch {
	case isMachineID(directive):
		return u.Machine == directive
	case container && host != "":
		return strings.HasPrefix(u.Machine, host+"/"+kind+"/")
	case container:
		return strings.Contains(u.Machine, "/"+kind+"/")
	}
	return true
}

// MachineOfPlacement returns the existing machine on which a directive puts a unit or a container, or "".
func MachineOfPlacement(directive string) string {
	if _, host, isContainer := containerDirective(directive); isContainer {
		directive = host
	}
	if !isMachineID(directive) {
		return ""
	}
	return directive
}

func (m *Model) placementArgs(ctx context.Context, directives ...string) ([]*instance.Placement, error) {
	byUUID, err := m.Can(ctx, transport.PlacementByUUID)
	cloudScope := "model-uuid"
	if byUUID {
		cloudScope = m.UUID
	}
	args := make([]*instance.Placement, len(directives))
	for i, directive := range directives {
		placement, err := instance.ParsePlacement(directive)
		if err != nil { // no scope, as in "zone=a": the cloud judges it
			placement = &instance.Placement{Scope: cloudScope, Directive: directive}
		}
		args[i] = placement
	}
	return args, err
}
