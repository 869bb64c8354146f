package agents

import (
	"errors"

	"github.com/juju/juju/core/arch"
	"github.com/juju/version/v2"

	"terraform-provider-juju/acctest/sandbox/control"
)

// Backdate puts a model and its agents at an older version. Juju's API would look for that version's binaries on the Internet.
func (a *Agents) Backdate(request control.AgentVersion) error {
	number, err := version.Parse(request.Version)
	if err != nil {
		return err
	}
	return betweenSteps(a.configure(request.Model, func(*settings) {}), func(m *model) error {
		cloud, err := m.info.Cloud()
		if err != nil {
			return err
		}
		if cloud.Type == "lxd" {
			return errors.New("a model on LXD cannot be upgraded here, since Juju would ask this machine's own LXD for its version")
		}
		m.backdated = true
		if err := m.st.SetModelAgentVersion(number, nil, true); err != nil {
			return err
		}
		return m.followUpgrade()
	})
}

// followUpgrade makes every agent report the model's version. Only a backdated model can be upgraded, so the others
// are spared the reading of all their machines and units.
func (m *model) followUpgrade() error {
	if !m.backdated {
		return nil
	}
	number, err := m.info.AgentVersion()
	if err != nil {
		return err
	}
	binary := version.Binary{Number: number, Release: "ubuntu", Arch: arch.AMD64}
	machines, err := m.st.AllMachines()
	if err != nil {
		return err
	}
	for _, machine := range machines {
		if err := machine.SetAgentVersion(binary); err != nil {
			return err
		}
	}
	units, err := m.info.AllUnits()
	if err != nil {
		return err
	}
	for _, unit := range units {
		if err := unit.SetAgentVersion(binary); err != nil {
			return err
		}
	}
	return nil
}
