package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/version/v2"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// AgentVersionKey is the model config key that holds the version of Juju.
const AgentVersionKey = "agent-version"

// exactAgentVersion adds the controller's build number to a version that equals the controller's, since Juju has agent
// binaries only under the full number.
func exactAgentVersion(written string, login transport.Login) string {
	if own := login.Version.String(); canon.AgentVersionSatisfied(written, own) {
		return own
	}
	return written
}

func checkNotAboveController(target string, login transport.Login) error {
	if order, _ := canon.CompareAgentVersions(target, login.Version.String()); order > 0 {
		return fmt.Errorf("%s is above the controller's version, %s; upgrade the controller first", target, login.Version)
	}
	return nil
}

// CheckAgentVersion returns an error if a new model cannot have that version. JAAS reports its oldest
// controller's version, so there nothing is refused.
func (c *Client) CheckAgentVersion(ctx context.Context, target string) error {
	login, err := c.controller.Login(ctx)
	if err != nil || login.Capabilities[transport.SeveralControllers] {
		return err
	}
	return cmp.Or(checkNotAboveController(target, login), checkNewModelsVersion(target, login))
}

func checkNewModelsVersion(target string, login transport.Login) error {
	if target == "" || canon.AgentVersionSatisfied(target, login.Version.String()) {
		return nil
	}
	return login.Require(transport.OlderModels)
}

// setAgentVersion puts a new model's version into its request. A controller without OlderModels refuses the key even with its
// own version, which it gives the model in any case.
func setAgentVersion(args params.ModelCreateArgs, spec ModelSpec, login transport.Login) error {
	switch {
	case !login.Capabilities[transport.OlderModels]:
		delete(args.Config, AgentVersionKey)
	case spec.AgentVersion != "":
		args.Config[AgentVersionKey] = exactAgentVersion(spec.AgentVersion, login)
	}
	return checkNewModelsVersion(cmp.Or(spec.AgentVersion, spec.Config[AgentVersionKey]), login)
}

// CheckUpgrade returns an error if the model cannot go from its current version to that one.
func (m *Model) CheckUpgrade(ctx context.Context, current, target string) error {
	if order, ok := canon.CompareAgentVersions(target, current); ok && order < 0 {
		return fmt.Errorf("the model runs %s, and Juju cannot downgrade it to %s; set the version to %[1]s, or remove "+
			"it from the configuration",
			current, target)
	}
	if err := m.Require(ctx, transport.UpgradeModels); err != nil {
		return err
	}
	login, err := m.session.Login(ctx)
	if err != nil {
		return err
	}
	return checkNotAboveController(target, login)
}

// Upgrade makes a version the model's, unless it is already, and waits until every agent that has started runs it.
func (m *Model) Upgrade(ctx context.Context, target string) error {
	details, err := m.Details(ctx)
	if err == nil && !canon.AgentVersionSatisfied(target, details.AgentVersion) {
		err = m.requestUpgrade(ctx, details.AgentVersion, target)
	}
	if err != nil {
		return err
	}
	return m.status.Await(ctx, func(s *Status) (bool, string, error) {
		behind := s.agentsNotAt(target)
		return len(behind) == 0, fmt.Sprintf("these agents to upgrade to %s (the upgrade continues in Juju): %s",
			target, strings.Join(behind, ", ")), nil
	})
}

func (m *Model) requestUpgrade(ctx context.Context, current, target string) error {
	if err := m.CheckUpgrade(ctx, current, target); err != nil {
		return err
	}
	login, err := m.session.Login(ctx)
	if err != nil {
		return err
	}
	args := params.UpgradeModelParams{ModelTag: m.tag()}
	if args.TargetVersion, err = version.Parse(exactAgentVersion(target, login)); err != nil {
		return err
	}
	send := func(conn *transport.Conn) error {
		reply, err := call[params.UpgradeModelResult](conn, "ModelUpgrader", "UpgradeModel", args)
		if err == nil && reply.Error != nil {
			return reply.Error
		}
		return err
	}
	tookEffect := func(ctx context.Context) (bool, error) {
		details, err := m.Details(ctx)
		return canon.AgentVersionSatisfied(target, details.AgentVersion), err
	}
	defer m.config.Forget()
	return writeRequest{send: send, tookEffect: tookEffect, resend: resendIfNoEffect}.confirm(ctx, m.client.controller)
}

// agentsNotAt describes the machines and units that run another version. One that has yet to start reports none.
func (s *Status) agentsNotAt(target string) (behind []string) {
	note := func(name string, agent params.DetailedStatus) {
		if agent.Version != "" && !isDying(agent.Life) && !canon.AgentVersionSatisfied(target, agent.Version) {
			behind = append(behind, fmt.Sprintf("%s (%s, %s)", name, agent.Version, agent.Status))
		}
	}
	var visitMachines func(map[string]params.MachineStatus)
	visitMachines = func(machines map[string]params.MachineStatus) {
		for id, machine := range machines {
			note("machine "+id, machine.AgentStatus)
			visitMachines(machine.Containers)
		}
	}
	var visitUnits func(map[string]params.UnitStatus)
	visitUnits = func(units map[string]params.UnitStatus) {
		for name, unit := range units {
			note(name, unit.AgentStatus)
			visitUnits(unit.Subordinates)
		}
	}
	visitMachines(s.full.Machines)
	for _, application := range s.full.Applications {
		visitUnits(application.Units)
	}
	slices.Sort(behind)
	return behind
}
