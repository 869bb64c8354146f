package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/juju/juju/api/base"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/keymanager"
	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/core/constraints"
	coresecrets "github.com/juju/juju/core/secrets"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// modelWithHCL is harness.MachineModel with more settings.
func modelWithHCL(t *testing.T, settings string) string {
	return edited(t, harness.MachineModel, "cloud {", settings+"\ncloud {")
}

// zonePlacement is a directive that the test's model can follow.
func zonePlacement(tf *harness.Test) string {
	if !tf.Juju.HasRealAgents() {
		return `placement = "zone=a"` // the sandbox takes any zone, and lists none
	}
	var zones params.ZoneResults
	tf.Must(tf.Juju.Conn(tf.Model).APICall("Subnets", 5, "", "AllZones", nil, &zones))
	return fmt.Sprintf("placement = %q", "zone="+zones.Results[0].Name)
}

func packTuner(tf *harness.Test, description string) {
	writeCharmArchive(tf, "tuner.charm", map[string]string{
		"metadata.yaml": "name: tuner\nsummary: s\ndescription: " + description + "\nresources:\n  words: {type: file, filename: words.txt}\n",
		"manifest.yaml": "bases:\n- {name: ubuntu, channel: '22.04', architectures: [amd64]}\n",
		"config.yaml":   "options:\n  gain: {type: float, description: d}\n  label: {type: string, description: d}\n",
		"dispatch":      "#!/bin/sh\nexec status-set active\n",
	})
}

// Juju 4 answers each of these with success, and does something else than Juju 3.
func TestJuju4_nothingIsSilentlyDropped(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju4()), needsSecrets)
	tf.Juju.AddModel(tf.Model)
	tf.Must(modelconfig.NewClient(tf.Juju.Conn(tf.Model)).SetModelConstraints(constraints.MustParse("mem=1G")))
	spare, _ := numberedKey(tf, 10)
	key, _ := numberedKey(tf, 11)
	_, err := keymanager.NewClient(tf.Juju.Conn(tf.Model)).AddKeys("admin", spare)
	tf.Must(err)
	packTuner(tf, "first")
	tf.WriteFile("words.dat", "first")
	application := func(name, charm string, settings ...string) string {
		return edited(t, appHCL(name, charm, settings...), "model_uuid = juju_model.this.uuid", "model = local.model")
	}
	plan := application("db", `name = "db"; channel = "14/stable"; base = "ubuntu@22.04"`, "units = 0",
		`config = { ratio = "2", name = "1.10", port = 80, debug = true }`) +
		application("by-hand", `name = "db"; channel = "14/stable"`, "units = 0") +
		application("tuner", `path = "tuner.charm"`, "units = 0", `config = { gain = 1.5, label = "007" }`, `resources = { words = "words.dat" }`)
	tf.Apply(plan + inModelHCL("juju_ssh_key", "this", fmt.Sprintf("payload = %q", key)) + inModelHCL("juju_secret", "this", `value = { a = "b" }`))
	harness.Equal(t, numberedKeysIn(tf), []string{"key10", "key11"})
	harness.Equal(t, tf.Juju.Config(tf.Model, "tuner"), map[string]string{"gain": "1.5", "label": "007", "trust": "false"})

	tf.Juju.SetConfig(tf.Model, "by-hand", map[string]string{"ratio": "0.75"})
	packTuner(tf, "second")
	tf.WriteFile("words.dat", "second")
	plan = edited(t, plan, "14/stable", "16/stable", "22.04", "24.04", "debug = true }", "debug = true }\nstorage_directives = { archive = \"2G\" }")
	tf.ApplyOnly(plan)
	left, err := secrets.NewClient(tf.Juju.Conn(tf.Model)).ListSecrets(false, coresecrets.Filter{})
	tf.Must(err)
	harness.Equal(t, len(left), 0)
	harness.Equal(t, numberedKeysIn(tf), []string{"key10"})
	db, config := tf.Juju.Application(tf.Model, "db"), tf.Juju.Config(tf.Model, "db")
	harness.Equal(t, []any{db.CharmRev, db.Base.Channel, resourceRevision(tf, "db", "schema")}, []any{4, "24.04/stable", 3})
	harness.Equal(t, []string{config["ratio"], config["name"], config["port"], config["debug"]}, []string{"2", "1.10", "80", "true"})
	harness.Equal(t, []string{tf.Juju.Config(tf.Model, "by-hand")["ratio"], tf.Juju.Config(tf.Model, "tuner")["gain"]}, []string{"0.75", "1.5"})
	_, size, _ := liveDirective(t, tf, "db", "archive")
	harness.Equal(t, size, 2048)

	// The plan after this one also shows that the new file has arrived.
	tf.Apply(edited(t, plan, "units = 0\nconfig = { gain", zonePlacement(tf)+"\nconfig = { gain"))
	harness.Equal(t, tf.Juju.Units(tf.Model, "tuner"), []string{"tuner/0"})
	tf.Destroy()
}

func TestJuju4_whatItCannotDoIsRefused(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju4()), harness.PlanWarnings, needsSecrets)
	pool := func(size int) string {
		return edited(t, storagePoolHCL("fast", "tmpfs", fmt.Sprintf("attributes = { size = %d }", size)), "local.model", "juju_model.this.name")
	}
	rest := appHCL("db", dbCharm, "units = 0", `storage_directives = { data = "rootfs,1G" }`)
	model := modelWithHCL(t, `config = { secret-backend = "internal" }`)
	if !tf.Can(transport.MachineDisks) { // even before the model exists
		tf.PlanFails(model+referringMachineHCL("disks", `disks = "loop,1G"`), "adding a machine with disks").At("disks")
	}
	tf.Apply(model + pool(1) + rest)
	key, _ := numberedKey(tf, 12)
	wishes := modelWithHCL(t, fmt.Sprintf("keep_storage = true\nconfig = { authorized-keys = %q }", key))
	more := pool(2) + edited(t, rest, "1G", "2G") + machineHCL("disks", `disks = "loop,1G"`) + machineHCL("zoned", zonePlacement(tf))
	if tf.Can(transport.ChangeStoragePools) {
		tf.Plan(wishes + more).ExpectAll(harness.Actions{
			modelAddress: harness.Update, "juju_storage_pool.fast": harness.Update, dbAddress: harness.Update,
			"juju_machine.disks": harness.Create, "juju_machine.zoned": harness.Create,
		})
		return
	}
	tf.PlanFails(wishes, "authorized-keys", "juju_ssh_key").ExpectError("keeping the storage of a destroyed model").At("keep_storage")
	expectRefusals := func(result *harness.Result) {
		t.Helper()
		result.ExpectError(`pool "fast"`, "changing and removing storage pools").ExpectError("cannot change the storage directives").
			ExpectError("adding a machine with disks").ExpectError("such as a zone", `"zones"`)
	}
	expectRefusals(tf.PlanFails(model + more))
	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true")
	expectRefusals(tf.ApplyFails(model + more))
	tf.Unsetenv("JUJU_SKIP_PLAN_CHECKS")
	harness.Equal(t, liveMachines(tf), nil)

	// A pool that cannot go is left, and only the same pool can take its place.
	tf.ApplyOnly(harness.MachineModel).ExpectWarning(`storage pool "fast"`, "stays")
	tf.PlanFails(harness.MachineModel+pool(2), "changing and removing storage pools")
	tf.Apply(harness.MachineModel + pool(1)).ExpectNoWarnings()
	harness.Equal(t, livePools(tf, "fast"), map[string]string{"fast": "tmpfs map[size:1]"})
	tf.Destroy()
}

func everyonesAccess(tf *harness.Test) string {
	for _, user := range tf.Juju.Offers(tf.Name("other"))["db"].Users {
		if user.UserName == "everyone@external" {
			return string(user.Access)
		}
	}
	return ""
}

func TestJuju4_offers(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju4()), harness.Faults)
	offering := elsewhere(harness.MachineModel + appHCL("db", dbCharm, "units = 0"))
	plan := offering + elsewhere(offerHCL("db", "db", `endpoints = ["db"]`)) + consumersPlan("juju_offer.db.url", "web") + `
		resource "juju_access_offer" "db" {
		  offer_url = juju_offer.db.url
		  consume   = ["everyone@external"]
		}`
	lost := tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.Offer", Fault: faultproxy.LoseReply()})
	tf.Apply(plan)
	harness.Equal(t, lost.Hits(), 1)

	actions := harness.Actions{"juju_offer.db": harness.Update}
	if !tf.Can(transport.ChangeOfferEndpoints) {
		actions = harness.Actions{"juju_offer.db": harness.Replace, "juju_integration.web": harness.Replace, "juju_access_offer.db": harness.Replace}
	}
	applyExactly(tf, edited(t, plan, `["db"]`, `["db", "metrics"]`), actions)
	harness.Equal(t, len(tf.Juju.Offers(tf.Name("other"))["db"].Endpoints), 2)
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })

	if !tf.Juju.HasRealAgents() { // only a sandbox shows the grant that the persona hides
		harness.Equal(t, everyonesAccess(tf), "consume")
		tf.ApplyOnly(edited(t, plan, `["db"]`, `["db", "metrics"]`, "consume   =", "read ="))
		harness.Equal(t, everyonesAccess(tf), "read")
	}

	// Once the offer and its consumer are somebody else's, the application cannot be taken from under them.
	tf.Run("state", "rm", "juju_offer.db", "juju_access_offer.db", "juju_integration.web").ExpectSuccess()
	tf.ApplyFails(elsewhere(harness.MachineModel)+harness.MachineModel+appHCL("web", webCharm, "units = 0"), "still in use", "by model")
	harness.Equal(t, len(tf.Juju.Offers(tf.Name("other"))["db"].Connections), 1)
}

// A sandbox turns into Juju 4 after the apply. A real controller of any version must lead to the same state.
func TestJuju4_stateOfJuju3PlansEmpty(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, needsSecrets)
	key, _ := numberedKey(tf, 13)
	inModel := func(hcl string) string { return strings.ReplaceAll(hcl, "local.model", "juju_model.this.name") }
	plan := modelWithHCL(t, `constraints = "mem=1G"
		annotations = { team = "data" }
		config      = { secret-backend = "internal", update-status-hook-interval = "10m", automatically-retry-hooks = false }`) +
		appHCL("db", `name = "db"; channel = "14"; base = "ubuntu@22.04"`, "units = 0", "trust = true", "expose {}", `constraints = "cores=1"`,
			`config = { ratio = "0.250", port = 80 }`, `storage_directives = { data = "rootfs,2G" }`, "resources = { schema = 2 }",
			`endpoint_bindings = [{ space = "alpha" }]`, "granted_secrets = [juju_secret.this.secret_id]") +
		appHCL("web", webCharm, "units = 0") + appHCL("logger", loggerCharm) +
		integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("db", "db", `endpoint = "db"`) +
		inModel(storagePoolHCL("fast", "tmpfs", "attributes = { size = 1 }")+inModelHCL("juju_secret", "this", `name = "s"`, `value = { a = "b" }`)+
			inModelHCL("juju_ssh_key", "this", fmt.Sprintf("payload = %q", key))) + `
		resource "juju_access_offer" "db" {
		  offer_url = juju_offer.db.url
		  consume   = ["everyone@external"]
		}`
	if !tf.Juju.HasRealAgents() {
		plan += inModel(machineHCL("disks", `disks = "loop,1G"`))
	}
	tf.ApplyOnly(plan)
	if !tf.Juju.HasRealAgents() {
		tf.Front.Pose(faultproxy.Juju4())
	}
	applyExactly(tf, plan, nil)
	stored := tf.Attrs(dbAddress)
	maps.DeleteFunc(stored, func(path, _ string) bool {
		decided := []string{"charm", "effective_channel", "constraints", "principal", "storage", "model_type"}
		return !slices.Contains(decided, strings.Split(path, ".")[0]) || strings.HasSuffix(path, "%")
	})
	harness.Equal(t, map[string]string(stored), map[string]string{
		"charm.#": "1", "charm.0.name": "db", "charm.0.channel": "14", "charm.0.revision": "1", "charm.0.base": "ubuntu@22.04",
		"charm.0.series": "jammy", "effective_channel": "14/stable", "constraints": "cores=1", "principal": "true", "model_type": "iaas",
		"storage.#": "1", "storage.0.label": "data", "storage.0.pool": "rootfs", "storage.0.size": "2G", "storage.0.count": "1",
	})
	tf.Destroy()
}

// Juju 4 never finishes removing a unit with storage if that begins before the unit's agent has started.
func TestJuju4_removalWaitsForAUnitWithStorageToStart(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Persona(faultproxy.Juju4()))
	uuid := tf.Juju.AddModel(tf.Model)
	configuration := func(units string) string {
		return inModelHCL("juju_application", "db", `charm { name = "db" }`, "units = "+units)
	}
	tf.Juju.SlowAgents(tf.Model, time.Second)
	var early atomic.Int64
	for _, call := range []string{"Application.DestroyUnit", "Application.DestroyApplication"} {
		tf.Front.Inject(faultproxy.Rule{Call: call, Before: func() {
			status, err := tf.Juju.Admin.Status(uuid)
			if err != nil {
				t.Error(err)
				return
			}
			for _, unit := range status.Applications["db"].Units {
				if unit.AgentStatus.Status == "allocating" {
					early.Add(1)
				}
			}
		}})
	}
	tf.ApplyOnly(configuration("1"))
	tf.ApplyOnly(configuration("0"))
	tf.ApplyOnly(configuration("1"))
	tf.Destroy()
	if !tf.Can(transport.RemovesUnstartedUnits) {
		harness.Equal(t, early.Load(), 0)
	}
}

func TestJuju4_extraBindingsAndDeadApplications(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Persona(faultproxy.Juju4()))
	tf.Juju.AddModel(tf.Model)
	web := func(expose string) string {
		return inModelHCL("juju_application", "web", `charm { name = "web" }`, "units = 0", expose)
	}
	if !tf.Can(transport.ExposeExtraBindings) {
		tf.PlanFails(web(`expose { endpoints = "admin" }`), "does not support exposing an extra binding")
	}
	tf.ApplyOnly(web(`expose { endpoints = "website" }`))

	// Juju 4 answers so between an application's death and its deletion.
	dead, applications := itemError("", "application is dead"), application.NewClient(tf.Juju.Conn(tf.Model))
	refused := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", Fault: dead, Before: func() {
		if _, err := applications.DestroyApplications(application.DestroyApplicationsParams{Applications: []string{"web"}}); err != nil {
			t.Error(err)
		}
		tf.Front.Inject(faultproxy.Rule{Call: "Application.ApplicationsInfo", Fault: dead})
	}})
	tf.Destroy()
	harness.Equal(t, refused.Hits(), 1)
}

// Juju 4 stops making a model when the connection is cut, and describes none while one of its machines is removed.
func TestJuju4_halfMadeModelIsMadeAgain(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Persona(faultproxy.Juju4()))
	tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.CreateModel", Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: "Storage.ListPools", Fault: faultproxy.Answer(`{"results":[{}]}`)})
	raced := tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.ModelInfo", Fault: itemError("not found", `machine "2" not found`)})
	tf.Apply(harness.MachineModel).ExpectNoWarnings()
	harness.Equal(t, raced.Hits(), 1)
	harness.Equal(t, tf.Juju.UUID(tf.Model), tf.Attr(modelAddress, "uuid"))
	if !tf.Can(transport.FinishesCutCalls) {
		harness.Equal(t, tf.Front.Counts().Calls["ModelManager.DestroyModels"], 1)
	}
}

// Juju 4 keeps a model when a later step of making it fails, as when LXD renames a network interface just then.
func TestJuju4_modelThatFailedHalfwayIsMadeAgain(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Persona(faultproxy.Juju4()))
	controller := base.NewFacadeCaller(tf.Juju.Controller(), "ModelManager")
	var args json.RawMessage
	var halfMade params.ModelInfo
	failed := tf.Front.Inject(faultproxy.Rule{
		Call:  "ModelManager.CreateModel",
		Match: func(sent json.RawMessage) bool { args = sent; return true },
		Before: func() {
			if err := controller.FacadeCall("CreateModel", args, &halfMade); err != nil {
				t.Error(err)
			}
		},
		Fault: faultproxy.Refuse("", `reloading spaces for model "x": Failed to perform spaces discovery`),
	})
	tf.Apply(harness.MachineModel).ExpectNoWarnings()
	<-failed.Done()
	tf.Juju.ExpectNoModel(halfMade.UUID)
	harness.Equal(t, tf.Juju.UUID(tf.Model), tf.Attr(modelAddress, "uuid"))
}

// Without a directive, Juju 4 would give the storage a pool that the cloud recommends.
func TestJuju4_exportNamesEveryPool(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju4()), harness.Capability(transport.ShowDirectives))
	tf.ApplyOnly(harness.MachineModel + appHCL("db", dbCharm, "units = 0", `storage_directives = { data = "rootfs,1G" }`))
	written := runExport(t, tf, "-model", tf.Model).text()
	if tf.Can(transport.FixedDefaultPools) {
		harness.NotContains(t, written, "storage_directives")
	} else {
		harness.Contains(t, written, `data = "rootfs,1G"`)
	}
}

// Juju 4 marks an application and its storage as dying, and only then schedules their removals. A cut connection stops it.
func TestJuju4_removalThatWasCutIsFinished(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Persona(faultproxy.Juju4()))
	tf.ApplyOnly(harness.MachineModel + appHCL("db", dbCharm))
	tf.Must(tf.Sandbox.Settle(tf.Model))
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	resume := func() {
		if err := tf.Sandbox.ResumeAgents(tf.Model); err != nil {
			t.Error(err)
		}
	}
	tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", Fault: faultproxy.LoseReply()})
	again := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", After: resume})
	tf.ApplyOnly(harness.MachineModel)
	harness.Equal(t, again.Hits(), 1)
}

func TestJuju4_modelGoesWithItsDetachedStorage(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Persona(faultproxy.Juju4()))
	tf.ApplyOnly(harness.MachineModel + appHCL("kept", storeCharm, "keep_storage = true", detachableStorageHCL))
	tf.Juju.Settle(tf.Model)
	removed := tf.Front.Inject(faultproxy.Rule{Call: "Storage.Remove", Params: "storage-data-0"})
	tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.DestroyModels", Fault: faultproxy.Refuse("operation is blocked", "not today")})
	tf.Run("destroy", "-auto-approve").ExpectError("not today")
	harness.Equal(t, tf.Juju.Inventory().Names(tf.Model, harness.StorageKind), []string{"data/0"})

	tf.Juju.SlowAgents(tf.Model, time.Second) // A sandbox would remove the storage by itself.
	tf.Destroy()
	if !tf.Can(transport.DestroysDetached) {
		harness.Equal(t, removed.Hits(), 1)
	}
}
