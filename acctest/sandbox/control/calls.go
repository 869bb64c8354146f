package control

import (
	"time"

	"terraform-provider-juju/acctest/sandbox/charmhub"
)

// The calls behind the methods of Sandbox.
const (
	CallSetAgentDelay    Call[AgentDelay, None]           = "set-agent-delay"
	CallPauseAgents      Call[string, None]               = "pause-agents"
	CallResumeAgents     Call[string, None]               = "resume-agents"
	CallNumberInOrder    Call[string, None]               = "number-in-order"
	CallSettle           Call[string, None]               = "settle"
	CallSetUnitStatus    Call[UnitStatus, None]           = "set-unit-status"
	CallSetLeader        Call[Unit, None]                 = "set-leader"
	CallBackdateAgents   Call[AgentVersion, None]         = "backdate-agents"
	CallActionRuns       Call[Action, int]                = "action-runs"
	CallResource         Call[ResourceName, Resource]     = "resource"
	CallPodMemory        Call[Application, uint64]        = "pod-memory"
	CallEvictPods        Call[Application, None]          = "evict-pods"
	CallFailCharmhub     Call[CharmhubFault, None]        = "fail-charmhub"
	CallCharmhubRequests Call[string, int]                = "charmhub-requests"
	CallPublishCharm     Call[charmhub.Publication, None] = "publish-charm"
)

// Status is a status that a test can give a unit.
type Status string

// The statuses of a unit.
const (
	Active      Status = "active"
	Blocked     Status = "blocked"
	Waiting     Status = "waiting"
	Maintenance Status = "maintenance"
	Error       Status = "error"
)

// AgentDelay is the request of SetAgentDelay.
type AgentDelay struct {
	Model string
	Delay time.Duration
}

// AgentVersion is the request of BackdateAgents.
type AgentVersion struct{ Model, Version string }

// Application names an application.
type Application struct{ Model, Application string }

// Unit names a unit.
type Unit struct{ Model, Unit string }

// UnitStatus is the request of SetUnitStatus.
type UnitStatus struct {
	Model, Unit string
	Status      Status
	Message     string
}

// Action names an action of an application or a unit.
type Action struct{ Model, Receiver, Action string }

// ResourceName names an application's resource.
type ResourceName struct{ Model, Application, Resource string }

// Resource is what was uploaded for a resource.
type Resource struct {
	Content []byte
	// Image, Username and Password are set for an OCI image.
	Image, Username, Password string
}

// CharmhubFault is the request of FailCharmhub.
type CharmhubFault struct {
	Charm string
	Count int
	Kind  charmhub.Fault
}

// SetAgentDelay makes each step of a model's agents, removal included, take d.
func (s *Sandbox) SetAgentDelay(model string, d time.Duration) error {
	return CallSetAgentDelay.tell(s, AgentDelay{model, d})
}

// PauseAgents stops a model's agents. Once it returns, they write nothing more.
func (s *Sandbox) PauseAgents(model string) error { return CallPauseAgents.tell(s, model) }

// ResumeAgents lets a model's agents work again.
func (s *Sandbox) ResumeAgents(model string) error { return CallResumeAgents.tell(s, model) }

// NumberInOrder keeps a model's unit, storage and machine numbers free of gaps. Juju skips
// numbers when transactions contend, so the calls that draw them then run one at a time.
func (s *Sandbox) NumberInOrder(model string) error { return CallNumberInOrder.tell(s, model) }

// Settle waits until a model's agents have done all that they can.
func (s *Sandbox) Settle(model string) error { return CallSettle.tell(s, model) }

// SetUnitStatus gives a unit ("db/0"), or every unit of an application ("db"),
// a status: now if it has started, and otherwise when it does. A unit in Error
// leaves no relation and is not removed until it is given another status,
// resolved through Juju's API, or removed by force.
func (s *Sandbox) SetUnitStatus(model, unit string, status Status, message string) error {
	return CallSetUnitStatus.tell(s, UnitStatus{model, unit, status, message})
}

// SetLeader makes a unit its application's leader for as long as it exists.
// Otherwise the first unit to start leads until it has gone.
func (s *Sandbox) SetLeader(model, unit string) error {
	return CallSetLeader.tell(s, Unit{model, unit})
}

// BackdateAgents puts a model, with the machines and units that it has, at an older version of Juju.
// Their agents then follow an upgrade. Other agents report no version, and Juju upgrades no model that has those.
// The model must be on a cloud of another type than LXD, such as MAAS.
func (s *Sandbox) BackdateAgents(model, version string) error {
	return CallBackdateAgents.tell(s, AgentVersion{model, version})
}

// ActionRuns counts the runs of an action on a unit ("db/0") or on all units of
// an application ("db"). Commands count as the action "juju-exec".
func (s *Sandbox) ActionRuns(model, receiver, action string) (int, error) {
	return CallActionRuns.ask(s, Action{model, receiver, action})
}

// Resource returns what was uploaded for an application's resource.
func (s *Sandbox) Resource(model, application, resource string) (Resource, error) {
	return CallResource.ask(s, ResourceName{model, application, resource})
}

// PodMemory returns the memory limit of an application's pods, in MiB, or 0 if they have none.
func (s *Sandbox) PodMemory(model, application string) (uint64, error) {
	return CallPodMemory.ask(s, Application{model, application})
}

// EvictPods stops the pods that an application has, as if their node had gone and no other had room.
func (s *Sandbox) EvictPods(model, application string) error {
	return CallEvictPods.tell(s, Application{model, application})
}

// FailCharmhub makes the next n requests about a charm fail; zero clears the
// fault. The empty name stands for any charm.
func (s *Sandbox) FailCharmhub(charm string, n int, kind charmhub.Fault) error {
	return CallFailCharmhub.tell(s, CharmhubFault{charm, n, kind})
}

// CharmhubRequests counts the requests about a charm, or all for the empty name.
func (s *Sandbox) CharmhubRequests(charm string) (int, error) {
	return CallCharmhubRequests.ask(s, charm)
}

// PublishCharm adds a charm, a revision or a release to the local Charmhub.
func (s *Sandbox) PublishCharm(p charmhub.Publication) error { return CallPublishCharm.tell(s, p) }
