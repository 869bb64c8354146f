package juju

import (
	"fmt"
	"sync"

	"terraform-provider-juju/juju/client"
)

// notes carries what one resource's plan or apply means for others of the same
// run. Terraform handles a resource after those that it refers to, so their notes are in by then.
type notes struct{ facts, charms sync.Map }

// fact is something that is true of a named object in a model.
type fact struct {
	what        predicate
	model, name string
}

type predicate int

const (
	modelCreated       predicate = iota // some model is to be created; no model and no name
	modelReplaced                       // no name
	applicationGrows                    // it is to get more units
	applicationCreated                  // as modelCreated
	applicationReplaced
	applicationUnfinished
	offerCreated  // as modelCreated
	offerReplaced // no model; the name is its URL
	spaceCreated
	spaceReplaced
	userReplaced     // no model
	cloudReplaced    // no model
	machineRefreshed // named by its ID
)

func (n *notes) add(f fact) { n.facts.Store(f, true) }

func (n *notes) has(f fact) bool {
	_, ok := n.facts.Load(f)
	return ok
}

// requireFinished fails for an application whose Create could not finish in this run.
func (n *notes) requireFinished(model *client.Model, applications ...string) error {
	for _, name := range applications {
		if n.has(fact{applicationUnfinished, model.UUID, name}) {
			return fmt.Errorf("application %q was left unfinished earlier in this run; the next apply finishes it", name)
		}
	}
	return nil
}

// plannedCharm is the charm that an application has once the plan is applied.
type plannedCharm struct {
	// changes is false if that is the charm it has now.
	changes bool
	// declared is nil if it is not known yet.
	declared *client.Charm
}

func (n *notes) setCharm(model, application string, planned plannedCharm) {
	n.charms.Store([2]string{model, application}, planned)
}

// charm is not ok for an application that this run has not planned.
func (n *notes) charm(model, application string) (planned plannedCharm, ok bool) {
	found, ok := n.charms.Load([2]string{model, application})
	planned, _ = found.(plannedCharm)
	return planned, ok
}
