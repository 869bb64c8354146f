package transport

import (
	"slices"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/version/v2"
)

// facadeVersions lists the versions whose requests and replies the client knows. Juju 4 offers newer ones of
// ApplicationOffers and ModelManager, but those no longer speak of owners.
var facadeVersions = map[string][]int{
	"Action":            {7},
	"Annotations":       {2},
	"Application":       {15, 16, 17, 18, 19, 20, 21, 22},
	"ApplicationOffers": {4, 5},
	"Charms":            {5, 6, 7},
	"Client":            {6, 7, 8},
	"Cloud":             {7},
	"JIMM":              {4},
	"KeyManager":        {1},
	"MachineManager":    {9, 10, 11},
	"ModelConfig":       {3, 4},
	"ModelManager":      {9, 10},
	"ModelUpgrader":     {1, 2},
	"Resources":         {3},
	"SecretBackends":    {1},
	"Secrets":           {1, 2},
	"Spaces":            {6},
	"Storage":           {6, 7},
	"Subnets":           {5},
	"UserManager":       {3},
}

// clientVersion is what the client says of itself, before it can know the server's version. Up to Juju 3.3.0 a server refuses
// most calls from a client of another major version, except that 2.9.42 and later take 3.0. Later servers take any.
const clientVersion = "3.0.0"

// Capability is a feature or a behaviour that only some versions of Juju, or only JAAS, have. No other file looks at a
// server's version or its facades.
type Capability string

// These are features that users notice. Errors and docs/guides/versions.md call them by these names.
const (
	Secrets              Capability = "secrets"
	ShowSecretGrants     Capability = "showing who may read a secret"
	ShowDirectives       Capability = "showing storage directives"
	ChangeDirectives     Capability = "changing storage directives"
	ChangeOfferEndpoints Capability = "changing an offer's endpoints"
	ChangeStoragePools   Capability = "changing and removing storage pools"
	MachineDisks         Capability = "adding a machine with disks"
	MachineZones         Capability = "adding a machine by a cloud's placement, such as a zone"
	KVMContainers        Capability = "KVM containers"
	ImageConstraint      Capability = "the constraint image-id"
	SecretOptions        Capability = "charms with an option of type secret"
	CharmsWithoutBases   Capability = "charms without bases in a manifest.yaml"
	RefreshTightensStore Capability = "refreshing to a charm that drops a storage or raises its minimum count"
	OlderModels          Capability = "giving a new model another version than the controller's"
	UpgradeModels        Capability = "upgrading a model"
	KeepModelStorage     Capability = "keeping the storage of a destroyed model"
	RefreshAddsResources Capability = "refreshing to a charm that adds a resource"
	LegacyModelConfig    Capability = "the model config keys authorized-keys and default-series"
	KubernetesOptions    Capability = "the options for a Kubernetes service and ingress"
	ExposeExtraBindings  Capability = "exposing an extra binding"
	SeveralAliases       Capability = "consuming one offer under several names"
	ReuseUserNames       Capability = "giving a new user the name of a removed one"
	TargetController     Capability = "choosing a model's controller"
	LocalUsers           Capability = "local users"
	ChangeClouds         Capability = "changing a cloud"
	CloudsWithoutParent  Capability = "adding a cloud that has no parent cloud"
	SecretBackends       Capability = "secret backends"
	ModelSecretBackend   Capability = "choosing a model's secret backend"
)

// These change only how the client makes a call.
const (
	DeployFromRepository  Capability = "deploying from Charmhub in one call"
	BaseWithCharm         Capability = "changing a base along with the charm"
	StatusWithStorage     Capability = "storage in a status"
	RenamesAnyBackend     Capability = "renaming a secret backend whose token is never rotated"
	CharmObjects          Capability = "uploading a charm under its hash"
	TextOptions           Capability = "deploying with every option as text"
	RefreshInOneCall      Capability = "a refresh that keeps options, and takes new ones, resources and a base along"
	OwnConstraints        Capability = "keeping a model's constraints out of a new application's"
	PlacementByUUID       Capability = "a model's own UUID as the scope of a placement"
	GuardsConsumers       Capability = "refusing to remove an application whose offer is in use"
	EndsConnections       Capability = "removing a cross-model relation from the offering model"
	ScalingUpdatesPods    Capability = "giving pods new constraints when the scale is set"
	RemovesUnstartedUnits Capability = "removing a unit with storage before its agent has started"
	DestroysDetached      Capability = "destroying detached storage with its model"
	FinishesCutCalls      Capability = "finishing a call after its connection is cut"
	ConcurrentRemovals    Capability = "removing many applications of a model at once"
	SecretsByOwner        Capability = "listing the secrets that a model owns"
	RemovesSecretsAtOnce  Capability = "removing a secret within the call"
	SecretBackendCalls    Capability = "calls of their own for a model's secret backend"
	UserSSHKeys           Capability = "SSH keys that belong to a user"
	FixedDefaultPools     Capability = "the same pool on every cloud for storage without a directive"
	ListsEveryPool        Capability = "listing the pools of every provider on Kubernetes"
	ShowsEveryGrant       Capability = "listing the access of everyone@external and of disabled users"
	BecomesAvailable      Capability = "having later what is not yet available"
	SeveralControllers    Capability = "models on several controllers"
	SeparateGrants        Capability = "a separate grant for each level of access"
)

// capabilityTest says which servers have a capability.
type capabilityTest struct {
	Capability
	has func(server) bool
}

var features = []capabilityTest{
	{Secrets, func(s server) bool { return s.since(3, 3) }}, // the facade is older, but served only charms' secrets
	{ShowSecretGrants, func(s server) bool { return s.since(3, 4) || s.since(3, 3) && s.version.Patch > 0 }},
	{ShowDirectives, func(s server) bool { return s.facades["Application"] >= 22 }},
	{ChangeDirectives, func(s server) bool { return s.facades["Application"] >= 22 && !s.since(4, 0) }},
	{ChangeOfferEndpoints, func(s server) bool { return !s.since(4, 0) && !s.isJAAS() }},
	{ChangeStoragePools, func(s server) bool { return !s.since(4, 0) }},
	{MachineDisks, func(s server) bool { return !s.since(4, 0) }},
	{MachineZones, func(s server) bool { return !s.since(4, 0) }},
	{KVMContainers, func(s server) bool { return !s.since(4, 0) }},
	{ImageConstraint, func(s server) bool { return s.since(3, 2) }},
	{SecretOptions, func(s server) bool { return s.since(3, 0) }}, // an early Juju 3 is left to judge for itself
	{CharmsWithoutBases, func(s server) bool { return !s.since(4, 0) }},
	{RefreshTightensStore, func(s server) bool { return !s.since(4, 0) }},
	{OlderModels, func(s server) bool { return !s.since(4, 0) }},
	{UpgradeModels, func(s server) bool { return s.facades["ModelUpgrader"] > 0 }},
	{KeepModelStorage, func(s server) bool { return !s.since(4, 0) }},
	{RefreshAddsResources, func(s server) bool { return !s.since(4, 0) }},
	{LegacyModelConfig, func(s server) bool { return !s.since(4, 0) }},
	{KubernetesOptions, func(s server) bool { return !s.since(4, 0) }},
	{ExposeExtraBindings, func(s server) bool { return !s.since(4, 0) }},
	{SeveralAliases, func(s server) bool { return !s.since(4, 0) }},
	{ReuseUserNames, func(s server) bool { return !s.since(4, 0) && !s.isJAAS() }},
	{TargetController, server.isJAAS},
	{LocalUsers, func(s server) bool { return !s.isJAAS() }},
	{ChangeClouds, func(s server) bool { return !s.isJAAS() }},
	{CloudsWithoutParent, func(s server) bool { return !s.isJAAS() }},
	{SecretBackends, func(s server) bool { return s.facades["SecretBackends"] > 0 }},
	{ModelSecretBackend, func(s server) bool { return s.since(3, 1) }},
}

var protocols = []capabilityTest{
	{DeployFromRepository, func(s server) bool { return s.facades["Application"] >= 19 }},
	{BaseWithCharm, func(s server) bool { return s.since(3, 0) }},
	{StatusWithStorage, func(s server) bool { return s.facades["Client"] >= 7 }},
	{CharmObjects, func(s server) bool { return s.since(4, 0) }},
	{TextOptions, func(s server) bool { return !s.since(4, 0) }},
	{RefreshInOneCall, func(s server) bool { return !s.since(4, 0) }},
	{OwnConstraints, func(s server) bool { return !s.since(4, 0) }},
	{PlacementByUUID, func(s server) bool { return !s.since(4, 0) }},
	{GuardsConsumers, func(s server) bool { return !s.since(4, 0) }},
	{EndsConnections, func(s server) bool { return !s.since(4, 0) }},
	{ScalingUpdatesPods, func(s server) bool { return !s.since(4, 0) }},
	{RemovesUnstartedUnits, func(s server) bool { return !s.since(4, 0) }},
	{DestroysDetached, func(s server) bool { return !s.since(4, 0) }},
	{FinishesCutCalls, func(s server) bool { return !s.since(4, 0) }},
	{ConcurrentRemovals, func(s server) bool { return s.since(3, 0) }},
	{SecretsByOwner, func(s server) bool { return !s.since(4, 0) }},
	{RemovesSecretsAtOnce, func(s server) bool { return !s.since(4, 0) }},
	{RenamesAnyBackend, func(s server) bool { return s.since(4, 0) }},
	{SecretBackendCalls, func(s server) bool { return s.since(4, 0) }},
	{UserSSHKeys, func(s server) bool { return s.since(4, 0) }},
	{FixedDefaultPools, func(s server) bool { return !s.since(4, 0) }},
	{ListsEveryPool, func(s server) bool { return s.since(4, 0) }},
	{ShowsEveryGrant, func(s server) bool { return !s.since(4, 0) || s.isJAAS() }},
	{BecomesAvailable, func(s server) bool { return !s.since(4, 0) }},
	{SeveralControllers, server.isJAAS},
	{SeparateGrants, server.isJAAS},
}

// ofController lists the capabilities whose calls go to the controller itself, or to JAAS. Every other one belongs to a model.
// Neither login can answer for the other: each offers only its own facades, a model's shows no sign of JAAS, and that to
// JAAS gives the version of its oldest controller.
var ofController = []Capability{
	OlderModels, UpgradeModels,
	ChangeOfferEndpoints, TargetController, LocalUsers, ChangeClouds, CloudsWithoutParent, SeveralControllers, SeparateGrants,
	ShowsEveryGrant, ReuseUserNames, SecretBackends, RenamesAnyBackend,
}

// OfModel reports whether the capability comes from the login to a model, rather than the login to the controller.
func (c Capability) OfModel() bool { return !slices.Contains(ofController, c) }

// combine takes each capability from the login that can tell of it.
func combine(controller, model Capabilities) Capabilities {
	all := Capabilities{}
	for capability := range controller {
		all[capability] = !capability.OfModel()
	}
	for capability := range model {
		all[capability] = all[capability] || capability.OfModel()
	}
	return all
}

// facadeNeeds lists the facades that are of no use without a capability, so that every call on them is refused by its name.
var facadeNeeds = map[string]Capability{"Secrets": Secrets}

// server is what a login tells of the other side. Much changes at an unchanged facade version, so its own version counts too.
type server struct {
	version version.Number
	facades map[string]int // the highest version that both sides speak
}

func serverOf(number version.Number, offered []params.FacadeVersions) server {
	s := server{version: number, facades: map[string]int{}}
	for _, facade := range offered {
		for _, v := range facade.Versions {
			if slices.Contains(facadeVersions[facade.Name], v) {
				s.facades[facade.Name] = max(s.facades[facade.Name], v)
			}
		}
	}
	return s
}

// since counts a beta as the release that it leads to.
func (s server) since(major, minor int) bool {
	return s.version.Major > major || s.version.Major == major && s.version.Minor >= minor
}

// check refuses a Juju that nobody has tried, since each major version has changed calls without saying so.
func (s server) check() error {
	if s.since(5, 0) {
		return Errorf(NotSupported, "Juju %s is not supported: this provider works with Juju 2.9, 3 and 4", s.version)
	}
	return nil
}

func (s server) isJAAS() bool { return s.facades["JIMM"] > 0 }

func (s server) capabilities() Capabilities {
	found := Capabilities{}
	for _, test := range slices.Concat(features, protocols) {
		if test.has(s) {
			found[test.Capability] = true
		}
	}
	return found
}

// Capabilities is the set that one session has. JAAS mixes versions, so the sessions of a run may differ.
type Capabilities map[Capability]bool

// Features lists the capabilities that users notice.
func Features() []Capability {
	names := make([]Capability, len(features))
	for i, test := range features {
		names[i] = test.Capability
	}
	return names
}

// Require returns a NotSupported error if the server lacks the capability.
func (l Login) Require(capability Capability) error {
	if l.Capabilities[capability] {
		return nil
	}
	if l.Capabilities[SeveralControllers] {
		return Errorf(NotSupported, "JAAS does not support %s", capability)
	}
	return Errorf(NotSupported, "this controller (Juju %s) does not support %s", l.Version, capability)
}
