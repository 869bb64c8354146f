package transport

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/version/v2"
)

// spans holds the lowest and the highest version of each facade.
type spans map[string][2]int

func realServer(number string, facades spans) server {
	var offered []params.FacadeVersions
	for name, span := range facades {
		facade := params.FacadeVersions{Name: name}
		for v := span[0]; v <= span[1]; v++ {
			facade.Versions = append(facade.Versions, v)
		}
		offered = append(offered, facade)
	}
	return serverOf(version.MustParse(number), offered)
}

// logins is what a server says at a login to the controller, and at one to a model.
type logins struct{ controller, model server }

func realJuju(number string, controller, model spans) logins {
	return logins{realServer(number, controller), realServer(number, model)}
}

var juju36 = realJuju("3.6.25",
	spans{"ModelManager": {9, 10}, "ModelUpgrader": {1, 1}, "SecretBackends": {1, 1}},
	spans{"Application": {15, 22}, "Secrets": {1, 2}})

// realServers have the facades that their source registers, as far as a feature depends on them. Those of 3.1 are inferred
// from its neighbours.
var realServers = map[string]logins{
	"2.9": realJuju("2.9.45", spans{"ModelManager": {2, 9}, "ModelUpgrader": {1, 1}}, spans{"Application": {1, 15}}),
	"3.1": realJuju("3.1.8",
		spans{"ModelManager": {9, 9}, "ModelUpgrader": {1, 1}, "SecretBackends": {1, 1}},
		spans{"Application": {15, 17}, "Secrets": {1, 1}}),
	"3.3": realJuju("3.3.0",
		spans{"ModelManager": {9, 9}, "ModelUpgrader": {1, 1}, "SecretBackends": {1, 1}},
		spans{"Application": {15, 19}, "Secrets": {1, 2}}),
	"3.6": juju36,
	"4.1": realJuju("4.1-beta2",
		spans{"ModelManager": {10, 11}, "ModelUpgrader": {2, 2}, "SecretBackends": {1, 1}},
		spans{"Application": {19, 22}, "Secrets": {1, 2}}),
	// This JAAS has the model on 3.6, and gives the version of an older controller.
	"JAAS": {realServer("3.1.8", spans{"JIMM": {4, 4}, "ModelManager": {9, 9}}), juju36.model},
}

func TestFeaturesOfRealServers(t *testing.T) {
	everyJuju := []string{"2.9", "3.1", "3.3", "3.6", "4.1"}
	beforeJuju4 := []string{"2.9", "3.1", "3.3", "3.6", "JAAS"}
	want := map[Capability][]string{
		Secrets:              {"3.3", "3.6", "4.1", "JAAS"},
		ShowSecretGrants:     {"3.6", "4.1", "JAAS"},
		ShowDirectives:       {"3.6", "4.1", "JAAS"},
		ChangeDirectives:     {"3.6", "JAAS"},
		ChangeOfferEndpoints: {"2.9", "3.1", "3.3", "3.6"},
		ChangeStoragePools:   beforeJuju4,
		MachineDisks:         beforeJuju4,
		MachineZones:         beforeJuju4,
		KVMContainers:        beforeJuju4,
		ImageConstraint:      {"3.3", "3.6", "4.1", "JAAS"},
		SecretOptions:        {"3.1", "3.3", "3.6", "4.1", "JAAS"},
		CharmsWithoutBases:   beforeJuju4,
		RefreshTightensStore: beforeJuju4,
		OlderModels:          beforeJuju4,
		UpgradeModels:        everyJuju,
		KeepModelStorage:     beforeJuju4,
		RefreshAddsResources: beforeJuju4,
		LegacyModelConfig:    beforeJuju4,
		KubernetesOptions:    beforeJuju4,
		ExposeExtraBindings:  beforeJuju4,
		SeveralAliases:       beforeJuju4,
		ReuseUserNames:       {"2.9", "3.1", "3.3", "3.6"},
		TargetController:     {"JAAS"},
		SecretBackends:       {"3.1", "3.3", "3.6", "4.1"},
		ModelSecretBackend:   {"3.1", "3.3", "3.6", "4.1", "JAAS"},
		LocalUsers:           everyJuju,
		ChangeClouds:         everyJuju,
		CloudsWithoutParent:  everyJuju,
	}
	for _, feature := range Features() {
		var got []string
		for _, name := range slices.Sorted(maps.Keys(realServers)) {
			if s := realServers[name]; combine(s.controller.capabilities(), s.model.capabilities())[feature] {
				got = append(got, name)
			}
		}
		if !slices.Equal(got, want[feature]) {
			t.Errorf("%q is a feature of %q, want %q", feature, got, want[feature])
		}
	}
}

// No login to a model offers the facades of a controller or of JAAS.
func TestWhatNeedsAControllersFacadeIsNotAskedOfAModel(t *testing.T) {
	for name, s := range realServers {
		both := server{s.model.version, maps.Clone(s.model.facades)}
		maps.Copy(both.facades, s.controller.facades)
		for _, test := range slices.Concat(features, protocols) {
			if test.OfModel() && test.has(both) != test.has(s.model) {
				t.Errorf("%s: %q depends on the login to the controller, but ofController lacks it", name, test.Capability)
			}
		}
	}
}

func TestOnlyFacadeVersionsThatBothSidesSpeakCount(t *testing.T) {
	if got := realServers["4.1"].controller.facades["ModelManager"]; got != 10 {
		t.Errorf("ModelManager of Juju 4 is spoken at version %d, want 10", got)
	}
}

func TestRequireNamesTheServer(t *testing.T) {
	for name, want := range map[string]string{
		"4.1":  "this controller (Juju 4.1-beta2) does not support changing an offer's endpoints",
		"JAAS": "JAAS does not support changing an offer's endpoints",
	} {
		s := realServers[name].controller
		err := Login{Version: s.version, Capabilities: s.capabilities()}.Require(ChangeOfferEndpoints)
		if !Is(err, NotSupported) || err.Error() != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestTheGuideHasARowForEachFeature(t *testing.T) {
	guide, err := os.ReadFile("../../../docs/guides/versions.md")
	must(t, err)
	for _, feature := range Features() {
		if row := "\n| " + string(feature) + " |"; !strings.Contains(strings.ToLower(string(guide)), strings.ToLower(row)) {
			t.Errorf("the guide's table has no row for %q", feature)
		}
	}
}
