package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/juju/juju/core/instance"

	"terraform-provider-juju/juju/canon"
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
