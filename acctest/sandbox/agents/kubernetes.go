package agents

import (
	"fmt"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"

	"terraform-provider-juju/acctest/sandbox/control"
)

const (
	podSubnet     = "198.19.0.0/17"
	serviceSubnet = "198.19.128.0/17"
	// nodes is the size of the cluster, and so the scale of a daemon.
	nodes = 1
	// nodeMemory is the most that a pod can ask for and still be scheduled, in MiB.
	nodeMemory = 1 << 20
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
		m.release(task{applicationKind, app.Name()})
	}
	if err := m.updateTemplate(app); err != nil {
		return err
	}
	if known.daemon && app.GetScale() != nodes {
		return app.SetScale(nodes, 0, true)
	}
	return m.scale(app)
}

// updateTemplate runs, as in Juju, only when the application's own document is written, which a change of constraints
// does not do. Juju's patch changes a limit, but never removes one.
func (m *model) updateTemplate(app *state.Application) error {
	constraints, err := app.Constraints()
	if err == nil {
		constraints, err = m.st.ResolveConstraints(constraints)
	}
	if known := m.application(app.Name()); err == nil && constraints.HasMem() && *constraints.Mem != known.memory {
		known.memory = *constraints.Mem
		m.release(task{applicationKind, app.Name()})
	}
	return err
}

// PodMemory returns the memory limit of an application's pods.
func (a *Agents) PodMemory(request control.Application) (limit uint64, err error) {
	err = betweenSteps(a.configure(request.Model, func(*settings) {}), func(m *model) error {
		limit = m.application(request.Application).memory
		return nil
	})
	return limit, err
}

// EvictPods takes the agents from an application's units, and lets no other start.
func (a *Agents) EvictPods(request control.Application) error {
	return betweenSteps(a.configure(request.Model, func(*settings) {}), func(m *model) error {
		known := m.application(request.Application)
		known.evicted = true
		for name, u := range known.units {
			if err := u.SetAgentStatus(status.StatusInfo{Status: status.Allocating}); err != nil {
				return err
			}
			m.forgetUnit(name)
		}
		return nil
	})
}

// podCanStart is false while no node fits the pod, and for good once its application is dying: Juju then refuses to
// introduce the pod's agent, so that only force removes the unit.
func (m *model) podCanStart(u *state.Unit) (bool, error) {
	known := m.application(u.ApplicationName())
	if _, err := u.ContainerInfo(); known.evicted || !errors.Is(err, errors.NotFound) {
		return err == nil && !known.evicted, err // Juju has introduced it already
	}
	app, err := u.Application()
	if err != nil || app.Life() != state.Alive {
		return false, err
	}
	if !known.service || known.memory > nodeMemory {
		m.await(task{applicationKind, app.Name()}, task{unitKind, u.Name()})
		return false, nil
	}
	return true, nil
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
