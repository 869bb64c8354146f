package harness

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness/admin"
)

// quietPolls is how many polls in a row must find nothing under way. A cascade has short gaps between its steps.
const quietPolls = 3

// Settle waits until the agents have done all that they can in some models, given by their bare names.
func (j *Juju) Settle(models ...string) {
	j.t.Helper()
	if j.controller.sandbox == nil {
		j.settleRealAgents(models)
		return
	}
	passes := 1
	if len(models) > 1 {
		passes = crossModelPasses
	}
	for _, model := range slices.Repeat(models, passes) {
		j.must(j.controller.sandbox.Settle(model))
	}
}

// SlowAgents makes each step of a sandbox's agents take that long. Real agents are slow as they are.
func (j *Juju) SlowAgents(model string, delay time.Duration) {
	j.t.Helper()
	if j.controller.sandbox != nil {
		j.must(j.controller.sandbox.SetAgentDelay(model, delay))
	}
}

// crossModelPasses exceeds the number of times that the removal of a cross-model relation passes between its two models.
const crossModelPasses = 8

// settleRealAgents goes by status, since real agents do not tell when they have finished.
func (j *Juju) settleRealAgents(models []string) {
	j.t.Helper()
	var busy []string
	defer func() {
		if len(busy) > 0 {
			j.t.Logf("still under way: %s", strings.Join(busy, ", "))
		}
	}()
	quiet := 0
	j.poll("the agents have settled", longestPause, func() bool {
		busy = nil
		for _, name := range models {
			model, err := j.Admin.Model(name)
			if errors.Is(err, admin.ErrNoModel) {
				continue
			}
			j.must(err)
			status, err := j.Admin.Status(model.UUID)
			if err != nil {
				busy = append(busy, fmt.Sprintf("model %s (%v)", name, err)) // It may be on its way out.
				continue
			}
			busy = append(busy, underWay(status)...)
			if status.Model.Type == "caas" && j.HasCluster() {
				busy = append(busy, j.underWayInCluster(name, status)...)
			}
		}
		if quiet++; len(busy) > 0 {
			quiet = 0
		}
		return quiet == quietPolls
	})
}

// underWay names what an agent has still to start, finish or remove.
func underWay(status *params.FullStatus) (busy []string) {
	stuck := map[string]bool{}
	var visit func(machines map[string]params.MachineStatus)
	visit = func(machines map[string]params.MachineStatus) {
		for id, machine := range machines {
			stuck[id] = machine.InstanceStatus.Status == "provisioning error" || strings.Contains(id, "/") && !canNest()
			if !alive(machine.AgentStatus.Life) || machine.AgentStatus.Status != "started" && !stuck[id] {
				busy = append(busy, "machine "+id)
			}
			visit(machine.Containers)
		}
	}
	visit(status.Machines)
	for name, application := range status.Applications {
		if !alive(application.Life) || status.Model.Type == "caas" && len(application.Units) != application.Scale {
			busy = append(busy, "application "+name)
		}
		for name, unit := range application.Units {
			if !stuck[unit.Machine] {
				busy = append(busy, busyUnits(name, unit)...)
			}
		}
	}
	for _, relation := range status.Relations {
		if relation.Status.Status == "broken" {
			busy = append(busy, "relation "+relation.Key)
		}
	}
	for _, storage := range status.Storage {
		if !alive(storage.Life) {
			busy = append(busy, storage.StorageTag)
		}
	}
	return busy
}

func busyUnits(name string, unit params.UnitStatus) (busy []string) {
	failed := unit.WorkloadStatus.Status == "error" || unit.AgentStatus.Status == "error"
	if !failed && (!alive(unit.AgentStatus.Life) || unit.AgentStatus.Status != "idle") {
		busy = append(busy, "unit "+name)
	}
	for name, subordinate := range unit.Subordinates {
		busy = append(busy, busyUnits(name, subordinate)...)
	}
	return busy
}
