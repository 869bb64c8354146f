package acctest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// These limits keep a long run's plans as quick as its first.
const (
	maxEstateApplications = 9
	maxEstateUnits        = 3
	maxEstateNodes        = 5
	maxEstateMachines     = 3
	maxPodApplications    = 3
)

// estateEditor makes random edits to an estate.
type estateEditor struct {
	estate
	random *rand.Rand
	// serial numbers new names, so that none is used twice.
	serial int
}

// estateEdit describes an edit, and gives the address of the resource that it is about.
type estateEdit struct{ text, address string }

func editOf(address, format string, args ...any) *estateEdit {
	return &estateEdit{text: address + ": " + fmt.Sprintf(format, args...), address: address}
}

func oneOf[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// edit makes one edit. Each kind of edit returns nil, and changes nothing, if it does not fit the estate.
func (e *estateEditor) edit() *estateEdit {
	kinds := []func() *estateEdit{
		e.scale, e.scale, e.scale, e.scale, e.move, e.move, e.move, e.swapOnePlace, e.swapOnePlace, e.exchangePlaces,
		e.addApplication, e.addApplication, e.addApplication, e.removeApplication, e.removeApplication, e.rename, e.rename,
		e.countNodes, e.countNodes, e.countNodes, e.addMachine, e.removeMachine, e.resizeMachine, e.resizeMachine,
		e.toggleIntegration, e.toggleIntegration, e.toggleIntegration, e.toggleGrant, e.changeOffer, e.changeOffer,
		e.toggleAllowDataLoss, e.renameModel,
	}
	if e.onlyPods {
		kinds = []func() *estateEdit{
			e.scale, e.scale, e.scale, e.resizePods, e.resizePods, e.addPods, e.addPods, e.removeApplication,
			e.removeApplication, e.rename, e.rename, e.toggleAllowDataLoss, e.renameModel,
		}
	}
	for {
		if edit := oneOf(e.random, kinds)(); edit != nil {
			return edit
		}
	}
}

func (e *estateEditor) oneIn(n int) bool { return e.random.IntN(n) == 0 }

func (e *estateEditor) newName(prefix string) string {
	e.serial++
	return fmt.Sprint(prefix, e.serial)
}

// labelWith returns the label of an application with one of the charms, or "" if there is none.
func (e *estateEditor) labelWith(charms ...string) string {
	labels := slices.DeleteFunc(slices.Sorted(maps.Keys(e.applications)), func(label string) bool {
		return !slices.Contains(charms, e.applications[label].charm)
	})
	if len(labels) == 0 {
		return ""
	}
	return oneOf(e.random, labels)
}

// changeApplication edits an application with one of the charms. The change returns "" if it does not fit.
func (e *estateEditor) changeApplication(charms []string, change func(app *estateApplication) string) *estateEdit {
	label := e.labelWith(charms...)
	if label == "" {
		return nil
	}
	app := e.applications[label]
	text := change(&app)
	if text == "" || slices.Contains(app.places, "") || app.hcl(label) == e.applications[label].hcl(label) {
		return nil
	}
	e.applications[label] = app
	return editOf("juju_application."+label, "%s", text)
}

var (
	estatePlacedCharms = []string{"store", "web"}
	estateScaledCharms = []string{"store", "web", "db-k8s"}
	estateCharms       = []string{"store", "web", "db-k8s", "logger"}
)

// newPlace returns a place for another unit of an application, or "" if it has taken all that fit.
func (e *estateEditor) newPlace(app *estateApplication) string {
	places := []string{"lxd"}
	for _, address := range e.machineAddresses() {
		places = append(places, address, address, address)
		if e.machines[strings.TrimPrefix(address, "juju_machine.")].host == "" {
			places = append(places, "lxd:"+address)
		}
	}
	places = slices.DeleteFunc(places, func(place string) bool {
		return !e.fits(*app, place) || place != "lxd" && slices.Contains(app.places, place)
	})
	if len(places) == 0 {
		return ""
	}
	return oneOf(e.random, places)
}

func (e *estateEditor) newLayout(app *estateApplication) {
	app.units, app.places = 1+e.random.IntN(2), nil
	if slices.Contains(estatePlacedCharms, app.charm) && !e.oneIn(4) {
		for range app.units {
			app.places = append(app.places, e.newPlace(app))
		}
	}
}

func (e *estateEditor) scale() *estateEdit {
	return e.changeApplication(estateScaledCharms, func(app *estateApplication) string {
		switch count := len(app.places); {
		case count == 0:
			app.units = e.random.IntN(maxEstateUnits + 1)
		case count == maxEstateUnits || count > 1 && e.oneIn(2):
			i := e.random.IntN(count)
			app.places = slices.Concat(app.places[:i], app.places[i+1:])
		default:
			app.places = slices.Concat(app.places, []string{e.newPlace(app)})
		}
		return "scale to " + app.layoutHCL()
	})
}

func (e *estateEditor) move() *estateEdit {
	return e.changeApplication(estatePlacedCharms, func(app *estateApplication) string {
		e.newLayout(app)
		return "move to " + app.layoutHCL()
	})
}

func (e *estateEditor) swapOnePlace() *estateEdit {
	return e.changeApplication(estatePlacedCharms, func(app *estateApplication) string {
		if len(app.places) == 0 {
			return ""
		}
		app.places = slices.Clone(app.places)
		app.places[e.random.IntN(len(app.places))] = e.newPlace(app)
		return "swap one entry, for " + app.layoutHCL()
	})
}

func (e *estateEditor) exchangePlaces() *estateEdit {
	first, second := e.labelWith(estatePlacedCharms...), e.labelWith(estatePlacedCharms...)
	one, other := e.applications[first], e.applications[second]
	unfit := func(place string) bool { return !e.fits(one, place) || !e.fits(other, place) }
	if len(one.places) == 0 || len(other.places) == 0 || slices.Equal(one.places, other.places) ||
		slices.ContainsFunc(slices.Concat(one.places, other.places), unfit) {
		return nil
	}
	one.places, other.places = other.places, one.places
	e.applications[first], e.applications[second] = one, other
	return editOf("juju_application."+first, "exchange machines with %s", second)
}

func (e *estateEditor) addApplication() *estateEdit {
	if len(e.applications) >= maxEstateApplications {
		return nil
	}
	app := estateApplication{name: e.newName("app"), charm: oneOf(e.random, slices.Concat(estateCharms, estatePlacedCharms))}
	if app.charm == "db-k8s" && !e.hasKubernetes {
		return nil
	}
	if app.charm == "store" {
		app.pool, app.keepStorage = oneOf(e.random, []string{"lxd", "rootfs"}), e.oneIn(2)
	}
	if e.newLayout(&app); slices.Contains(app.places, "") {
		return nil
	}
	e.applications[app.name] = app
	if host := e.labelWith(estatePlacedCharms...); app.charm == "logger" && host != "" {
		e.integrations = append(e.integrations, [2]string{host, app.name})
	}
	return editOf("juju_application."+app.name, "add, with the charm %s and %s", app.charm, app.layoutHCL())
}

func (e *estateEditor) addPods() *estateEdit {
	if len(e.applications) >= maxPodApplications {
		return nil
	}
	app := estateApplication{name: e.newName("app"), charm: "db-k8s", units: 1, keepStorage: e.oneIn(2)}
	e.applications[app.name] = app
	return editOf("juju_application."+app.name, "add, with keep_storage = %t", app.keepStorage)
}

func (e *estateEditor) resizePods() *estateEdit {
	return e.changeApplication([]string{"db-k8s"}, func(app *estateApplication) string {
		app.memory += 256
		return "change constraints"
	})
}

func (e *estateEditor) removeApplication() *estateEdit {
	fewest := maxEstateApplications / 2
	if e.onlyPods {
		fewest = 1
	}
	if len(e.applications) <= fewest {
		return nil
	}
	label := e.labelWith(estateCharms...)
	delete(e.applications, label)
	e.integrations = slices.DeleteFunc(e.integrations, func(pair [2]string) bool { return slices.Contains(pair[:], label) })
	return editOf("juju_application."+label, "remove")
}

func (e *estateEditor) rename() *estateEdit {
	return e.changeApplication(estateCharms, func(app *estateApplication) string {
		app.name = e.newName("renamed")
		return "rename to " + app.name
	})
}

func (e *estateEditor) countNodes() *estateEdit {
	if e.nodes < maxEstateNodes && (e.nodes <= 2 || e.oneIn(2)) {
		e.nodes++
		if label := e.labelWith(estatePlacedCharms...); label != "" && e.oneIn(2) {
			if app := e.applications[label]; len(app.places) > 0 && len(app.places) < maxEstateUnits {
				app.places = slices.Concat(app.places, []string{nodeAddress(e.nodes - 1)})
				e.applications[label] = app
			}
		}
		return editOf(estateNodes, "raise count to %d", e.nodes)
	}
	e.nodes--
	e.dropMachine(nodeAddress(e.nodes))
	return editOf(estateNodes, "lower count to %d", e.nodes)
}

func (e *estateEditor) addMachine() *estateEdit {
	if len(e.machines) >= maxEstateMachines {
		return nil
	}
	label, machine := e.newName("machine"), estateMachine{memory: 1}
	if e.oneIn(3) && e.hasContainers {
		machine.host = nodeAddress(e.random.IntN(e.nodes))
	}
	e.machines[label] = machine
	return editOf("juju_machine."+label, "add, on the host %q", machine.host)
}

func (e *estateEditor) removeMachine() *estateEdit {
	if len(e.machines) == 0 {
		return nil
	}
	label := oneOf(e.random, slices.Sorted(maps.Keys(e.machines)))
	delete(e.machines, label)
	e.dropMachine("juju_machine." + label)
	return editOf("juju_machine."+label, "remove")
}

func (e *estateEditor) changeMachine(change func(machine *estateMachine) string) *estateEdit {
	if len(e.machines) == 0 {
		return nil
	}
	label := oneOf(e.random, slices.Sorted(maps.Keys(e.machines)))
	machine := e.machines[label]
	text := change(&machine)
	e.machines[label] = machine
	return editOf("juju_machine."+label, "%s", text)
}

func (e *estateEditor) resizeMachine() *estateEdit {
	return e.changeMachine(func(machine *estateMachine) string {
		machine.memory++
		return "change constraints"
	})
}

func (e *estateEditor) toggleIntegration() *estateEdit {
	pair := [2]string{e.labelWith("store"), e.labelWith("web")}
	if e.oneIn(2) {
		pair = [2]string{e.labelWith(estatePlacedCharms...), e.labelWith("logger")}
	}
	if slices.Contains(pair[:], "") {
		return nil
	}
	address := "juju_integration." + pair[0] + "_" + pair[1]
	if i := slices.Index(e.integrations, pair); i >= 0 {
		e.integrations = slices.Delete(e.integrations, i, i+1)
		return editOf(address, "remove")
	}
	e.integrations = append(e.integrations, pair)
	return editOf(address, "add")
}

func (e *estateEditor) toggleGrant() *estateEdit {
	if !e.hasSecrets {
		return nil
	}
	return e.changeApplication(estatePlacedCharms, func(app *estateApplication) string {
		app.granted = !app.granted
		return fmt.Sprint("have the secret granted: ", app.granted)
	})
}

func (e *estateEditor) changeOffer() *estateEdit {
	edit := e.changeApplication([]string{"store"}, func(app *estateApplication) string {
		switch choice := e.random.IntN(4); {
		case app.offer == "":
			app.offer, app.consumed, app.forceOffer = e.newName("offer"), e.oneIn(2), e.oneIn(2)
		case choice == 0:
			app.offer = ""
		case choice == 1:
			app.offer = e.newName("offer")
		default:
			app.consumed = !app.consumed
		}
		return fmt.Sprintf("offer as %q, consumed: %t, allow_force_destroy: %t", app.offer, app.consumed, app.forceOffer)
	})
	if edit != nil {
		edit.address = strings.Replace(edit.address, "juju_application", "juju_offer", 1)
	}
	return edit
}

func (e *estateEditor) toggleAllowDataLoss() *estateEdit {
	if e.oneIn(2) {
		return e.changeMachine(func(machine *estateMachine) string {
			machine.allowDataLoss = !machine.allowDataLoss
			return fmt.Sprint("allow_data_loss = ", machine.allowDataLoss)
		})
	}
	return e.changeApplication([]string{"store", "db-k8s"}, func(app *estateApplication) string {
		app.allowDataLoss = !app.allowDataLoss
		return fmt.Sprint("allow_data_loss = ", app.allowDataLoss)
	})
}

// renameModel is rare, since it makes the whole estate again.
func (e *estateEditor) renameModel() *estateEdit {
	if !e.oneIn(2) {
		return nil
	}
	e.modelSuffix = e.newName("-renamed")
	return editOf(modelAddress, "rename")
}
