package server

import (
	"slices"
	"sync/atomic"

	"github.com/juju/juju/apiserver/observer"
	"github.com/juju/juju/rpc"
	"github.com/juju/names/v5"
)

// numberingCalls draw numbers for units, storage or machines. Juju draws new ones each time that it retries a transaction.
var numberingCalls = []string{"Application.Deploy", "Application.DeployFromRepository", "Application.AddUnits", "MachineManager.AddMachines"}

// turnTaker makes one connection's numbering calls wait for their model's turn.
type turnTaker struct {
	observer.Observer
	agents Agents
	model  atomic.Pointer[names.ModelTag]
}

func newTurnTaker(agents Agents) *turnTaker {
	return &turnTaker{Observer: observer.None(), agents: agents}
}

func (t *turnTaker) Login(_ names.Tag, model names.ModelTag, _ bool, _ string) { t.model.Store(&model) }

// RPCObserver is asked once for each call.
func (t *turnTaker) RPCObserver() rpc.Observer { return &turn{taker: t, end: func() {}} }

type turn struct {
	taker *turnTaker
	end   func()
}

func (t *turn) ServerRequest(header *rpc.Header, _ any) {
	if model := t.taker.model.Load(); model != nil && slices.Contains(numberingCalls, header.Request.Type+"."+header.Request.Action) {
		t.end = t.taker.agents.TakeTurn(model.Id())
	}
}

func (t *turn) ServerReply(rpc.Request, *rpc.Header, any) { t.end() }
