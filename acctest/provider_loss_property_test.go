package acctest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

var (
	lossEdits = flag.Int("loss.edits", 25, "how many random edits TestLoss_randomEdits makes in all")
	lossSeed  = flag.Uint64("loss.seed", 1,
		"the seed of the first estate of TestLoss_randomEdits; each further estate takes the next")
	lossEstates = flag.Int("loss.estates", 1,
		"how many estates share the edits of TestLoss_randomEdits; -parallel of them run at once")
	lossPodEdits = flag.Int("loss.pod-edits", 10, "how many random edits TestLoss_randomEditsOfPods makes")
	lossFailures = flag.Int("loss.failures", 1, "how many failed runs end an estate of TestLoss_randomEdits")
)

// maxRecoveryRuns allows for a refusal, a targeted run, and machines that go with their last units and are made again.
const maxRecoveryRuns = 7

// providerRefusal matches the summaries of the provider's own errors, and not Terraform's complaints about a configuration.
var providerRefusal = regexp.MustCompile(`^(Refusing to|Cannot) `)

// Whatever vanishes in an apply was planned for destruction by Terraform or named in the plan's warnings,
// and no application loses all of its storage unless that was asked for or allowed.
//
// A seed fixes the random choices. Juju still numbers machines and picks idle ones in the order in which
// Terraform's parallel requests arrive, so a failure may take more than one try to repeat.
func TestLoss_randomEdits(t *testing.T) {
	if *lossEstates < 1 || *lossEdits < *lossEstates {
		t.Fatalf("-loss.estates is %d: it must be from 1 to -loss.edits, which is %d", *lossEstates, *lossEdits)
	}
	t.Parallel()
	for i := range *lossEstates {
		seed, edits := *lossSeed+uint64(i), (*lossEdits+i) / *lossEstates
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			tf := harness.New(t, destroyWarnings, harness.Machines)
			runLossTrial(t, tf, newEstate(tf), seed, edits)
		})
	}
}

// The same holds for an estate that is all on Kubernetes. On a real cluster, storage also counts as gone when its claim
// or its volume is.
func TestLoss_randomEditsOfPods(t *testing.T) {
	runLossTrial(t, harness.New(t, destroyWarnings, harness.Kubernetes), newPodEstate(), *lossSeed, *lossPodEdits)
}

func runLossTrial(t *testing.T, tf *harness.Test, start estate, seed uint64, edits int) {
	trial := &lossTrial{t: t, tf: tf, seed: seed, editor: &estateEditor{estate: start}}
	trial.build()
	for trial.number = 1; trial.number <= edits; trial.number++ {
		trial.editOnce()
	}
	t.Logf("%d edits: %+v", edits, trial.tally)
	if trial.tally.applied*3 < edits || trial.tally.removed == 0 {
		t.Errorf("seed %d proves little: want a third of %d edits applied and one that removes something, got %+v",
			seed, edits, trial.tally)
	}
	trial.destroy()
}

// lossTrial is one estate's series of edits.
type lossTrial struct {
	t      *testing.T
	tf     *harness.Test
	seed   uint64
	editor *estateEditor
	// present is the latest inventory.
	present harness.Inventory

	// number counts the edits, and story tells what has been done in the current one.
	number int
	story  []string

	lastRefused bool
	failures    int
	tally       struct{ applied, removed, unchanged, refused, stopped int }
}

// lossOptions says how to plan and apply.
type lossOptions struct {
	planArgs []string
	// allowed is the value of JUJU_ALLOW_DATA_LOSS.
	allowed string
	// interfere changes the controller between plan and apply.
	interfere bool
	serial    bool
}

func (l *lossTrial) note(format string, args ...any) {
	l.t.Helper()
	l.story = append(l.story, fmt.Sprintf(format, args...))
	l.t.Logf("edit %d: %s", l.number, l.story[len(l.story)-1])
}

func (l *lossTrial) fail(run *lossRun, problems ...string) {
	l.t.Helper()
	l.t.Errorf("-loss.seed=%d, edit %d (%s):\n%s\n\n%s", l.seed, l.number, strings.Join(l.story, "; "),
		strings.Join(problems, "\n"), run)
	if l.failures++; l.failures >= *lossFailures {
		l.t.Fatalf("the configuration was:\n%s", l.editor.hcl())
	}
}

func (l *lossTrial) build() {
	if !l.editor.onlyPods {
		l.tf.Juju.AddModel(outsideModel(l.tf))
		l.tf.Juju.Deploy(outsideModel(l.tf), outsideConsumer, "web")
	}
	l.tf.ApplyOnly(l.editor.hcl())
	l.present = l.tf.Juju.Inventory()
}

func (l *lossTrial) destroy() {
	l.story = nil
	l.note("destroy")
	l.changeOutside(outsider.stopConsuming)
	if run := l.run(lossOptions{planArgs: []string{"-destroy"}}); run.apply == nil || run.apply.failed() {
		l.fail(run, "the estate cannot be destroyed")
	}
}

func (l *lossTrial) editOnce() {
	e := l.editor
	// Each edit has random numbers of its own, so that it does not depend on how many the earlier ones drew.
	e.random, l.story = rand.New(rand.NewPCG(l.seed, uint64(l.number))), nil
	previous, stored := e.clone(), l.tf.State()
	options := lossOptions{interfere: e.oneIn(6), serial: e.oneIn(8)}
	outsideFirst, targeted := e.oneIn(4), e.oneIn(8)

	var address string
	switch choice := e.random.IntN(12); choice {
	case 0, 1:
		address = l.replaceableAddress()
		options.planArgs = []string{"-replace=" + address}
		l.note("-replace=%s", address)
	case 2:
		address = l.replaceableAddress()
		l.tf.Run("taint", address).ExpectSuccess()
		l.note("taint %s", address)
	default:
		edit := e.edit()
		address = edit.address
		l.note("%s", edit.text)
		if !targeted && e.oneIn(5) {
			l.note("%s", e.edit().text)
		}
	}
	if targeted {
		options.planArgs = append(options.planArgs, "-target="+address)
		l.note("-target=%s", address)
	}
	if e.oneIn(3) {
		model := stored.Resources[modelAddress].Attributes["name"]
		choices := []string{"true", model + "/*"}
		if name := stored.Resources[address].Attributes["name"]; name != "" {
			choices = append(choices, model+"/"+name, model+"/"+name+","+l.tf.Name("pods")+"/"+name)
		}
		options.allowed = oneOf(e.random, choices)
		l.note("%s=%s", allowLossVariable, options.allowed)
	}
	if outsideFirst {
		l.changeOutside(outsider.change)
	}
	l.conclude(l.run(options), previous)
}

// replaceableAddress picks a resource that is in both the state and the configuration.
func (l *lossTrial) replaceableAddress() string {
	e, stored := l.editor, l.tf.State().Resources
	addresses := e.machineAddresses()
	for _, label := range slices.Sorted(maps.Keys(e.applications)) {
		addresses = append(addresses, "juju_application."+label, "juju_application."+label)
		if e.applications[label].offer != "" {
			addresses = append(addresses, "juju_offer."+label)
		}
	}
	for _, pair := range e.integrations {
		addresses = append(addresses, "juju_integration."+pair[0]+"_"+pair[1])
	}
	return oneOf(e.random, slices.DeleteFunc(append(addresses, modelAddress),
		func(address string) bool { return stored[address].Type == "" }))
}

// conclude counts an edit's outcome, and does what a user would do after a refusal or a failure.
func (l *lossTrial) conclude(run *lossRun, previous estate) {
	refusedBefore := l.lastRefused
	l.lastRefused = run.plan.failed()
	switch {
	case run.plan.failed():
		l.tally.refused++
		l.note("refused: %s", run.plan.errors[0].Summary)
		l.editor.estate = previous
		l.untaint()
		// The cause may be a change made outside, which would have every later edit refused too.
		if refusedBefore {
			l.converge(previous)
		}
	case run.apply == nil:
		l.tally.unchanged++
	case run.apply.failed():
		l.tally.stopped++
		l.note("stopped: %s", run.apply.errors[0].Summary)
		l.untaint()
		l.converge(previous)
	default:
		l.tally.applied++
		if len(run.vanished()) > 0 {
			l.tally.removed++
		}
	}
}

func (l *lossTrial) untaint() {
	for _, address := range l.tf.Tainted() {
		l.tf.Run("untaint", address).ExpectSuccess()
	}
}

// converge expects the estate to reach an empty plan once every loss is allowed and no outsider uses an offer.
// A refusal is met by applying that one change first, and another by going back to the previous configuration.
func (l *lossTrial) converge(previous estate) {
	l.note("recover")
	l.changeOutside(outsider.stopConsuming)
	var run *lossRun
	var target []string
	for range maxRecoveryRuns {
		run = l.run(lossOptions{allowed: "true", planArgs: target})
		switch {
		case run.plan.failed() && target == nil && run.plan.errors[0].Address != "":
			target = []string{"-target=" + run.plan.errors[0].Address}
			continue
		case run.plan.failed():
			l.editor.estate = previous
		case run.apply == nil && target == nil:
			l.lastRefused = false
			return
		}
		target = nil
	}
	l.fail(run, fmt.Sprintf("the plan is not empty after %d runs", maxRecoveryRuns))
	l.t.FailNow()
}

func (l *lossTrial) changeOutside(change func(outsider) string) {
	// The state has no model if an apply stopped halfway through replacing it.
	model := l.tf.State().Resources[modelAddress].Attributes["name"]
	o := outsider{estateEditor: l.editor, tf: l.tf, model: model, present: l.present}
	if text := change(o); text != "" {
		l.note("outside: %s", text)
		l.present = l.tf.Juju.Inventory()
	}
}

// run saves a plan, applies it unless it is refused or empty, and checks the outcome.
func (l *lossTrial) run(options lossOptions) *lossRun {
	l.tf.Unsetenv(allowLossVariable)
	if options.allowed != "" {
		l.tf.Setenv(allowLossVariable, options.allowed)
	}
	run := startLossRun(l.t, l.tf, l.editor.hcl(), options.planArgs...)
	var problems []string
	if gone := l.present.MissingFrom(run.planned); len(gone) > 0 {
		problems = append(problems, "gone before any apply: "+describeObjects(gone))
	}
	for _, failure := range run.plan.errors {
		if !providerRefusal.MatchString(failure.Summary) {
			problems = append(problems, "the plan failed, and not with a refusal: "+failure.Summary)
		}
	}
	l.present = run.planned
	if !run.plan.failed() && len(run.plan.actions) > 0 {
		if options.interfere {
			l.note("save the plan")
			l.changeOutside(outsider.change)
			run.before = l.present
		}
		if options.serial {
			run.applySaved("-parallelism=1")
		} else {
			run.applySaved()
		}
		l.present = run.after
		problems = append(problems, l.applyProblems(run, options)...)
	}
	if len(problems) > 0 {
		l.fail(run, problems...)
	}
	return run
}

func (l *lossTrial) applyProblems(run *lossRun, options lossOptions) (problems []string) {
	if hidden := run.hidden(); len(hidden) > 0 {
		problems = append(problems, "gone, but neither planned for destruction nor named in a warning: "+describeObjects(hidden))
	}
	for _, object := range run.before.Objects() {
		if object.Kind == harness.ApplicationKind {
			problems = append(problems, l.storageProblems(run, object, options.allowed)...)
		}
	}
	for _, failure := range run.apply.errors {
		if !options.interfere && !l.refusedLate(run, failure) && !blockedByConsumer(run, failure) {
			problems = append(problems, "the apply failed although nothing had changed since the plan: "+failure.Summary)
		}
	}
	return problems
}

// storageProblems checks what became of the storage that an application had before the apply.
func (l *lossTrial) storageProblems(run *lossRun, app harness.Object, allowed string) (problems []string) {
	held := slices.DeleteFunc(run.before.Objects(), func(object harness.Object) bool {
		return object.Kind != harness.StorageKind || object.Model != app.Model || run.before[object].Application != app.Name
	})
	lost := slices.DeleteFunc(run.vanished(), func(object harness.Object) bool { return !slices.Contains(held, object) })
	if len(lost) == 0 {
		return nil
	}
	model := harness.Object{Model: app.Model, Kind: harness.ModelKind, Name: app.Model}
	address, modelGoes := addressOfObject(run, app), slices.Contains(run.destroyed(), model)
	stored := run.state.Resources[address].Attributes
	detachable := stored["model_type"] == "caas" || strings.HasPrefix(stored["storage_directives.data"], "lxd")
	if stored["keep_storage"] == "true" && detachable && !modelGoes {
		problems = append(problems, fmt.Sprintf("%s has keep_storage and detachable storage, but lost %s", app,
			describeObjects(lost)))
	}
	wanted, configured := l.editor.applications[strings.TrimPrefix(address, "juju_application.")]
	asked := run.plan.actions[address] == harness.Delete || run.plan.actions[addressOfObject(run, model)] == harness.Delete ||
		configured && wanted.unitCount() == 0
	permitted := wanted.allowDataLoss || listAllows(allowed, app.Model, app.Name, "*") ||
		slices.ContainsFunc(lost, func(storage harness.Object) bool { return l.machineAllows(run, storage, allowed) })
	if len(lost) == len(held) && !asked && !permitted {
		problems = append(problems, fmt.Sprintf("%s lost all of its storage, neither asked for nor allowed: %s", app,
			describeObjects(lost)))
	}
	return problems
}

// machineAllows reports whether storage was on a machine, or in its container, that the plan destroys and that may lose data.
func (l *lossTrial) machineAllows(run *lossRun, storage harness.Object, allowed string) bool {
	return slices.ContainsFunc(run.destroyed(), func(machine harness.Object) bool {
		if machine.Kind != harness.MachineKind || !strings.HasPrefix(run.before[storage].Machine+"/", machine.Name+"/") {
			return false
		}
		address := addressOfObject(run, machine)
		stored := run.state.Resources[address].Attributes
		return stored["allow_data_loss"] == "true" ||
			l.editor.machines[strings.TrimPrefix(address, "juju_machine.")].allowDataLoss ||
			listAllows(allowed, machine.Model, stored["name"])
	})
}

// listAllows reports whether a value of JUJU_ALLOW_DATA_LOSS covers one of the names in a model.
func listAllows(value, model string, names ...string) bool {
	return value == "true" || slices.ContainsFunc(names,
		func(name string) bool { return slices.Contains(strings.Split(value, ","), model+"/"+name) })
}

// addressOfObject returns "" for an object that no resource stood for.
func addressOfObject(run *lossRun, object harness.Object) string {
	for address := range run.state.Resources {
		if slices.Contains(run.objectsOf(address), object) {
			return address
		}
	}
	return ""
}

// refusedLate reports whether an error refuses the change of an application whose machines the plan could not know.
func (l *lossTrial) refusedLate(run *lossRun, failure jsonDiagnostic) bool {
	app := l.editor.applications[strings.TrimPrefix(failure.Address, "juju_application.")]
	return strings.HasPrefix(failure.Summary, "Refusing to ") && slices.ContainsFunc(app.places, func(place string) bool {
		action := run.plan.actions[strings.TrimPrefix(place, "lxd:")]
		return action == harness.Create || action == harness.Replace
	})
}

// blockedByConsumer reports whether an error names a consumer that the plan warned of and does not remove.
func blockedByConsumer(run *lossRun, failure jsonDiagnostic) bool {
	return slices.ContainsFunc(run.named(), func(object harness.Object) bool {
		details, remains := run.after[object]
		return object.Kind == harness.ConsumerKind && remains && !run.covers(run.destroyed(), object) &&
			strings.Contains(failure.Detail, details.ConsumingModel)
	})
}
