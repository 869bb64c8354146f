package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/juju/juju/core/status"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
)

// quietPeriod is how long every agent must stay idle. An agent is also idle for a moment between two hooks.
const quietPeriod = 5 * time.Second

// awaitIdle waits for the agents in the configuration's own models. The controller may have others, which never rest.
func (t *trial) awaitIdle(ctx context.Context) (since time.Time, err error) {
	models := map[string]bool{}
	for _, address := range t.applied.Addresses(isApplication) {
		model, err := t.juju.Model(admin.ModelOf(t.applied.Resources[address].Attributes))
		if err != nil {
			return since, err
		}
		models[model.UUID] = true
	}
	return admin.Await(ctx, quietPeriod, func() (busy []string, err error) {
		for uuid := range models {
			full, err := t.juju.Status(uuid)
			if err != nil {
				return nil, err
			}
			for name, application := range full.Applications {
				if len(application.Units) < application.Scale || !allIdle(application.Units) {
					busy = append(busy, name)
				}
			}
		}
		return busy, nil
	})
}

func isApplication(r terraform.Resource) bool { return r.Managed && r.Type == "juju_application" }

func allIdle(units map[string]params.UnitStatus) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(units)), func(unit params.UnitStatus) bool {
		return unit.AgentStatus.Status != string(status.Idle) || !allIdle(unit.Subordinates)
	})
}

// awaitGone waits until the controller has nothing of the configuration, since a peer's destroy may end before that.
func (t *trial) awaitGone(ctx context.Context) (since time.Time, err error) {
	return admin.Await(ctx, 0, func() ([]string, error) {
		present, _, err := t.juju.Survey(t.applied)
		if err != nil { // a model that goes while it is being read has gone at the second look
			time.Sleep(admin.PollInterval)
			present, _, err = t.juju.Survey(t.applied)
		}
		return present, err
	})
}

// timeUntil records how long it was from the start of the last command until the controller had finished that command's work.
func (t *trial) timeUntil(ctx context.Context, step string, finished func(context.Context) (time.Time, error)) error {
	at, err := finished(ctx)
	if err == nil {
		t.record(row{step: step, figures: secondsOnly(at.Sub(t.started).Seconds())})
	}
	return err
}

// cleanUp destroys what a failed or interrupted trial has made, since its state is about to be deleted.
func (t *trial) cleanUp(ctx context.Context) error {
	fmt.Fprintln(os.Stderr, "Destroying what this run made on the controller.")
	// With a refresh, Terraform would first plan the configuration, and a plan check would refuse what the apply failed on.
	_, err := t.workspace.Destroy(context.WithoutCancel(ctx), "-refresh=false")
	if err == nil {
		return nil
	}
	state, stateErr := t.workspace.State()
	if stateErr != nil {
		return errors.Join(err, stateErr)
	}
	return fmt.Errorf("these are left on the controller: %v: %w", state.Managed(), err)
}
