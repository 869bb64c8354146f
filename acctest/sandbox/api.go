package main

import (
	"net/http"

	"terraform-provider-juju/acctest/sandbox/agents"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/control"
)

// controlAPI answers the calls of package control.
func controlAPI(workers *agents.Agents, store *charmhub.Store) http.Handler {
	mux := http.NewServeMux()
	control.CallSetAgentDelay.Serve(mux, always(workers.SetDelay))
	control.CallPauseAgents.Serve(mux, always(workers.Pause))
	control.CallResumeAgents.Serve(mux, always(workers.Resume))
	control.CallNumberInOrder.Serve(mux, always(workers.NumberInOrder))
	control.CallSettle.Serve(mux, noReply(workers.Settle))
	control.CallSetUnitStatus.Serve(mux, noReply(workers.SetUnitStatus))
	control.CallSetLeader.Serve(mux, noReply(workers.SetLeader))
	control.CallBackdateAgents.Serve(mux, noReply(workers.Backdate))
	control.CallActionRuns.Serve(mux, query(workers.ActionRuns))
	control.CallPodMemory.Serve(mux, workers.PodMemory)
	control.CallEvictPods.Serve(mux, noReply(workers.EvictPods))
	control.CallResource.Serve(mux, workers.Resource)
	control.CallCharmhubRequests.Serve(mux, query(store.Requests))
	control.CallPublishCharm.Serve(mux, noReply(store.Publish))
	control.CallFailCharmhub.Serve(mux, noReply(func(f control.CharmhubFault) error {
		return store.Fail(f.Charm, f.Count, f.Kind)
	}))
	return mux
}

func noReply[Request any](do func(Request) error) func(Request) (control.None, error) {
	return func(request Request) (control.None, error) { return control.None{}, do(request) }
}

func always[Request any](do func(Request)) func(Request) (control.None, error) {
	return noReply(func(request Request) error {
		do(request)
		return nil
	})
}

func query[Request, Reply any](read func(Request) Reply) func(Request) (Reply, error) {
	return func(request Request) (Reply, error) { return read(request), nil }
}
