package agents

import (
	"fmt"
	"strings"

	"github.com/juju/juju/core/network"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
)

const (
	podSubnet     = "198.19.0.0/17"
	serviceSubnet = "198.19.128.0/17"
	// nodes is the size of the cluster, and so the scale of a daemon.
	nodes = 1
)

func (m *model) isKubernetes() bool { return m.info.Type() == state.ModelTypeCAAS }

func (m *model) stepStatefulSet(app *state.Application) error {
	known := m.application(app.Name())
	if !known.service {
		address := cloudAddress(serviceSubnet, m.nextAddress())
		if err := app.UpdateCloudService(m.uuid+"-"+app.Name(), []network.SpaceAddress{address}); err != nil {
			return err
		}
		// Juju drops a status that repeats the last in its history, even that of an earlier unit of the same name.
		for _, step := range []status.Status{status.Waiting, status.Active} {
			if err := app.SetOperatorStatus(status.StatusInfo{Status: step}); err != nil {
				return err
			}
		}
		known.service = true
	}
	if known.daemon && app.GetScale() != nodes {
		return app.SetScale(nodes, 0, true)
	}
	return m.scale(app)
}

// scale keeps the units numbered from zero up to the scale, as a StatefulSet's pods are.
func (m *model) scale(app *state.Application) error {
	units, err := app.AllUnits()
	if err != nil {
		return err
	}
	present := map[int]bool{}
	for _, u := range units {
		ordinal := u.UnitTag().Number()
		present[ordinal] = true
		if ordinal >= app.GetScale() && u.Life() == state.Alive {
			if err := u.Destroy(); err != nil {
				return err
			}
		}
	}
	for ordinal := range app.GetScale() {
		if !present[ordinal] {
			if err := m.addPod(app, ordinal); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *model) addPod(app *state.Application, ordinal int) error {
	name := fmt.Sprintf("%s/%d", app.Name(), ordinal)
	_, err := app.UpsertCAASUnit(state.UpsertCAASUnitParams{
		AddUnitParams:             state.AddUnitParams{UnitName: &name, ProviderId: podName(name), PasswordHash: new("unused")},
		OrderedScale:              true,
		OrderedId:                 ordinal,
		ObservedAttachedVolumeIDs: m.application(app.Name()).volumes[name],
	})
	return err
}

func podName(unit string) *string { return new(strings.ReplaceAll(unit, "/", "-")) }

func (m *model) startPod(u *state.Unit) error {
	err := m.st.ApplyOperation(u.UpdateOperation(state.UnitUpdateProperties{
		ProviderId:           podName(u.Name()),
		Address:              new(hostIn(podSubnet, m.nextAddress()).Addr().String()),
		AgentStatus:          &status.StatusInfo{Status: status.Executing, Message: "running start hook"},
		CloudContainerStatus: &status.StatusInfo{Status: status.Running},
	}))
	if err != nil {
		return err
	}
	// Juju takes a pod with no uniter state for one that never started, and refuses to remove it once it is idle.
	uniter := state.NewUnitState()
	uniter.SetUniterState("started: true")
	return u.SetState(uniter, state.UnitStateSizeLimits{})
}
