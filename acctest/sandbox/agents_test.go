package main_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/juju/juju/api/client/action"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/applicationoffers"
	"github.com/juju/juju/api/client/machinemanager"
	"github.com/juju/juju/api/client/spaces"
	storageclient "github.com/juju/juju/api/client/storage"
	"github.com/juju/juju/core/crossmodel"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/core/life"
	coremodel "github.com/juju/juju/core/model"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/juju/storage"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/sandbox/control"
)

func removal(app string) application.DestroyApplicationsParams {
	return application.DestroyApplicationsParams{Applications: []string{app}, DestroyStorage: true}
}

func TestLifeCycle(t *testing.T) {
	onBothClouds(t, func(t *testing.T, m *model) {
		m.deploy("web", 2)
		m.deploy("db", 1)
		must(m.apps.AddRelation([]string{"web", "db"}, nil))
		status := m.settled()
		equal(t, "the number of units", len(status.Applications["web"].Units), 2)
		equal(t, "the status of db", status.Applications["db"].Status.Status, "active")
		unit := status.Applications["db"].Units["db/0"]
		equal(t, "the agent", unit.AgentStatus.Status, "idle")
		if !unit.Leader {
			t.Errorf("the unit is not the leader: %+v", unit)
		}
		if unit.Address+unit.PublicAddress == "" {
			t.Errorf("the unit has no address: %+v", unit)
		}
		equal(t, "the number of relations", len(status.Relations), 2)
		for _, relation := range status.Relations {
			equal(t, relation.Key, relation.Status.Status, "joined")
		}

		check(t, sandbox.SetLeader(m.name, "web/1"))
		if units := m.status().Applications["web"].Units; !units["web/1"].Leader {
			t.Errorf("web/1 is not the leader: %+v", units)
		}

		check(t, sandbox.PauseAgents(m.name))
		check(t, m.apps.DestroyRelation(nil, nil, "web", "db"))
		equal(t, "the number of relations while paused", len(m.settled().Relations), 2)
		check(t, sandbox.ResumeAgents(m.name))
		equal(t, "the number of relations", len(m.settled().Relations), 1)

		m.remove(removal("web"))
		m.remove(removal("db"))
		m.await("an empty model", func(s *params.FullStatus) bool { return len(s.Applications)+len(s.Machines) == 0 })
		m.deploy("web", 1)
		equal(t, "the status of a new application of the same name", m.settled().Applications["web"].Status.Status, "active")
	})
}

func TestDelayHoldsBackRemoval(t *testing.T) {
	m := newModel(t, control.MachineCloud)
	m.deploy("web", 1)
	m.settled()
	check(t, sandbox.SetAgentDelay(m.name, time.Hour))
	m.remove(removal("web"))
	equal(t, "the life of web", m.status().Applications["web"].Life, life.Dying)
	check(t, sandbox.SetAgentDelay(m.name, 5*time.Millisecond))
	equal(t, "the number of applications", len(m.settled().Applications), 0)
}

func TestSubordinates(t *testing.T) {
	m := newModel(t, control.MachineCloud)
	m.deploy("web", 1)
	m.deploy("logger", 0)
	subordinates := func() int { return len(m.settled().Applications["web"].Units["web/0"].Subordinates) }
	must(m.apps.AddRelation([]string{"web", "logger"}, nil))
	equal(t, "the number of subordinates", subordinates(), 1)
	check(t, m.apps.DestroyRelation(nil, nil, "web", "logger"))
	equal(t, "the number of subordinates", subordinates(), 0)
	must(m.apps.AddRelation([]string{"web", "logger"}, nil))
	equal(t, "the number of subordinates", subordinates(), 1)
}

func TestUnitInError(t *testing.T) {
	onBothClouds(t, func(t *testing.T, m *model) {
		for _, name := range []string{"resolved", "forced"} {
			check(t, sandbox.SetUnitStatus(m.name, name, control.Error, "boom"))
			m.deployWith(application.DeployFromRepositoryArg{CharmName: "db", ApplicationName: name})
			m.settled()
			m.remove(removal(name))
			equal(t, "the message", m.settled().Applications[name].Units[name+"/0"].WorkloadStatus.Info, "boom")
		}
		check(t, m.apps.ResolveUnitErrors([]string{"resolved/0"}, false, false))
		forced := removal("forced")
		forced.Force, forced.MaxWait = true, new(50*time.Millisecond)
		m.remove(forced)
		m.await("both to go", func(s *params.FullStatus) bool { return len(s.Applications) == 0 })
	})
}

func TestScaleKeepsVolumes(t *testing.T) {
	m := newModel(t, control.KubernetesCloud)
	m.deploy("db", 1)
	for _, scale := range []int{3, 0, 2} {
		must(m.apps.ScaleApplication(application.ScaleApplicationParams{ApplicationName: "db", Scale: scale}))
		units := m.settled().Applications["db"].Units
		equal(t, "the number of units", len(units), scale)
		for i := range scale {
			unit := units[fmt.Sprint("db/", i)]
			equal(t, "a unit's status", unit.WorkloadStatus.Status+" "+unit.AgentStatus.Status, "active idle")
		}
	}
	equal(t, "the number of stores", len(must(storageclient.NewClient(m.conn).ListStorageDetails())), 3)
}

func TestDaemonRunsOnEachNode(t *testing.T) {
	m := newModel(t, control.KubernetesCloud)
	m.deploy("daemon", 2)
	equal(t, "the number of units", len(m.settled().Applications["daemon"].Units), 1)
}

func TestStorage(t *testing.T) {
	for _, pool := range []string{"lxd", "loop", "rootfs"} {
		t.Run(pool, func(t *testing.T) {
			m := newModel(t, control.MachineCloud)
			m.deployWith(application.DeployFromRepositoryArg{
				CharmName: "db", Storage: map[string]storage.Constraints{"data": {Pool: pool, Size: 2048, Count: 1}},
			})
			m.settled()
			stores := storageclient.NewClient(m.conn)
			equal(t, "the store", must(stores.ListStorageDetails())[0].Status.Status, "attached")
			if pool != "lxd" {
				return
			}
			m.remove(application.DestroyApplicationsParams{Applications: []string{"db"}})
			equal(t, "the number of machines", len(m.settled().Machines), 0)
			equal(t, "the kept store", must(stores.ListStorageDetails())[0].Status.Status, "detached")
			m.destroy(false)
		})
	}
}

func TestMachines(t *testing.T) {
	m := newModel(t, control.MachineCloud)
	check(t, spaces.NewAPI(m.conn).CreateSpace("public", control.Subnets[1:2], true))
	machines := machinemanager.NewClient(m.conn)
	base, jobs := &params.Base{Name: "ubuntu", Channel: "24.04"}, []coremodel.MachineJob{coremodel.JobHostUnits}
	for _, result := range must(machines.AddMachines([]params.AddMachineParams{
		{Base: base, Jobs: jobs},
		{
			Base: base, Jobs: jobs, InstanceId: "manual:host", Nonce: "manual:host:1",
			HardwareCharacteristics: instance.MustParseHardware("arch=amd64"),
		},
	})) {
		equal(t, "the error", result.Error, nil)
	}
	script := must(machines.ProvisioningScript(params.ProvisioningScriptParams{MachineId: "1", Nonce: "manual:host:1"}))
	contains(t, "the script", script, "machine-1")
	m.settled()
	m.deployWith(application.DeployFromRepositoryArg{
		CharmName: "web", Placement: []*instance.Placement{instance.MustParsePlacement("lxd:0")},
		EndpointBindings: map[string]string{"db": "public"},
	})
	status := m.settled()
	equal(t, "the container", status.Machines["0"].Containers["0/lxd/0"].AgentStatus.Status, "started")
	equal(t, "the manual machine", status.Machines["1"].AgentStatus.Status, "started")
	if machine := status.Machines["0"]; machine.Hostname == "" {
		t.Errorf("the machine has no hostname: %+v", machine)
	}
	equal(t, "the space of eth1", status.Machines["0"].NetworkInterfaces["eth1"].Space, "public")
	equal(t, "the status of web", status.Applications["web"].Status.Status, "active")
}

func TestActions(t *testing.T) {
	onBothClouds(t, func(t *testing.T, m *model) {
		m.deploy("web", 1)
		m.settled()
		actions := action.NewClient(m.conn)
		result := func(queued action.EnqueuedActions, err error) action.ActionResult {
			check(t, err)
			check(t, queued.Actions[0].Error)
			m.settled()
			return must(actions.Actions([]string{queued.Actions[0].Action.ID}))[0]
		}
		greet := func(parameters map[string]any) action.ActionResult {
			return result(actions.EnqueueOperation([]action.Action{{Receiver: "web/leader", Name: "greet", Parameters: parameters}}))
		}
		run := func(script string) map[string]any {
			return result(actions.Run(action.RunParams{Units: []string{"web/0"}, Commands: script})).Output
		}
		equal(t, "the echo", greet(map[string]any{"name": "you"}).Output["name"], "you")
		failed := greet(map[string]any{"fail": "no"})
		equal(t, "the failure", failed.Status+": "+failed.Message, "failed: no")
		equal(t, "the number of runs", must(sandbox.ActionRuns(m.name, "web", "greet")), 2)

		equal(t, "the return code", run("open-port 80/tcp && open-port 53/udp; close-port 80")["return-code"], 0.0)
		equal(t, "the open ports", run("opened-ports")["stdout"], "53/udp\n")
		// On Kubernetes, Juju's status gives the container's ports instead.
		if status := m.status(); status.Model.Type == string(coremodel.IAAS) {
			equal(t, "the ports in status", fmt.Sprint(status.Applications["web"].Units["web/0"].OpenedPorts), "[53/udp]")
			equal(t, "the overlap", run("close-port 53/udp && open-port 50-60/udp")["return-code"], 1.0)
			equal(t, "the ports after a script that failed", run("opened-ports")["stdout"], nil)
		}
		equal(t, "the return code", run("no-such-tool")["return-code"], 127.0)
	})
}

func TestCrossModelRelations(t *testing.T) {
	t.Run("one controller", func(t *testing.T) { testCrossModelRelations(t, sandbox) })
	t.Run("two controllers", func(t *testing.T) {
		other := must(control.Start(t.Context(), control.Options{Name: "other", Charms: []string{"testdata/charms"}}))
		t.Cleanup(func() { check(t, other.Stop()) })
		testCrossModelRelations(t, other)
	})
}

func testCrossModelRelations(t *testing.T, host *control.Sandbox) {
	offering, consuming := newModelOn(t, host, control.KubernetesCloud), newModel(t, control.MachineCloud)
	offering.deploy("db", 1)
	consuming.deploy("web", 1)
	offers := applicationoffers.NewClient(offering.controller)
	consume := func(name string) (url string) {
		equal(t, "the error", must(offers.Offer(offering.tag.Id(), "db", []string{"db"}, "admin", name, ""))[0].Error, nil)
		url = "admin/" + offering.name + "." + name
		details := must(offers.GetConsumeDetails(url))
		must(consuming.apps.Consume(crossmodel.ConsumeApplicationArgs{
			Offer: *details.Offer, ApplicationAlias: name, Macaroon: details.Macaroon,
			ControllerInfo: &crossmodel.ControllerInfo{
				ControllerTag: must(names.ParseControllerTag(details.ControllerInfo.ControllerTag)),
				Addrs:         details.ControllerInfo.Addrs, CACert: details.ControllerInfo.CACert,
			},
		}))
		must(consuming.apps.AddRelation([]string{"web", name}, nil))
		offering.await("the connection", func(s *params.FullStatus) bool { return s.Offers[name].ActiveConnectedCount == 1 })
		return url
	}
	becomes := func(name, status string) {
		consuming.await(name+" to be "+status, func(s *params.FullStatus) bool { return s.RemoteApplications[name].Status.Status == status })
	}

	url := consume("first")
	becomes("first", "active")
	contains(t, "the refusal", fmt.Sprint(offers.DestroyOffers(false, url)), "offer has 1 relation")
	consuming.settled()
	check(t, consuming.apps.DestroyRelation(nil, nil, "web", "first"))
	offering.await("the connection to go", func(s *params.FullStatus) bool { return s.Offers["first"].TotalConnectedCount == 0 })
	check(t, offers.DestroyOffers(false, url))
	becomes("first", "terminated")

	check(t, offers.DestroyOffers(true, consume("second")))
	becomes("second", "terminated")

	consume("third")
	offering.destroy(true)
	becomes("third", "terminated")
	equal(t, "the number of relations", len(consuming.settled().Relations), 1)
}
