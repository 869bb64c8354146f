package export

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-juju/juju/canon"
)

// namedApplications is how many of a machine's applications its name lists at most.
const namedApplications = 2

// declaredMachines leaves out the machines that Juju would make by itself. An application has either a number of units or a
// list of machines, so if one of its units needs a declared machine or a container, all its machines are declared.
func (m *model) declaredMachines() []*machine {
	isPlain := func(m *machine) bool {
		return m.incidental && m.kind == "" && len(m.applications) == 1 && len(m.containers) == 0
	}
	placed := map[string]bool{}
	visitMachines(m.machines, nil, func(m, _ *machine) {
		for _, name := range m.applications {
			placed[name] = placed[name] || !isPlain(m)
		}
	})
	return slices.DeleteFunc(slices.Clone(m.machines), func(m *machine) bool { return isPlain(m) && !placed[m.applications[0]] })
}

// sortMachines orders machines by all that is written of them, and returns that as text. Those that tie are interchangeable.
func sortMachines(machines []*machine) []string {
	contents := map[*machine]string{}
	for _, m := range machines {
		slices.Sort(m.applications)
		contents[m] = fmt.Sprintf("%q %q %q %q %q %v %q %s",
			m.applications, m.kind, m.base, m.constraints, m.sshHost, m.disks, m.annotations, sortMachines(m.containers))
	}
	slices.SortStableFunc(machines, func(a, b *machine) int { return cmp.Compare(contents[a], contents[b]) })
	sorted := make([]string, len(machines))
	for i, m := range machines {
		sorted[i] = contents[m]
	}
	return sorted
}

// purpose names a machine after what runs on it.
func (m *machine) purpose() string {
	applications := slices.Compact(slices.Clone(m.applications))
	switch {
	case len(applications) > namedApplications:
		return "shared"
	case len(applications) > 0:
		return strings.Join(applications, "_")
	case len(m.containers) > 0:
		return "host"
	}
	return "spare"
}

func (w *modelWriter) writeMachines() {
	machines := w.model.declaredMachines()
	if len(machines) == 0 {
		return
	}
	sortMachines(machines)
	unplaced := w.writeUnplaced(machines)
	total, seen := map[string]int{}, map[string]int{}
	visitMachines(machines, nil, func(m, _ *machine) { total[m.purpose()]++ })
	addresses := map[*machine]address{}
	visitMachines(machines, nil, func(m, host *machine) {
		words := []string{m.purpose()}
		if seen[m.purpose()]++; total[m.purpose()] > 1 {
			words = append(words, strconv.Itoa(seen[m.purpose()]))
		}
		addresses[m] = w.address("juju_machine", words...)
		w.writeMachine(m, addresses[m], addresses[host], unplaced)
	})
}

// writeUnplaced lists the applications that have to be deployed before the machines exist, and returns the list's address.
// It returns "" if there are none.
func (w *modelWriter) writeUnplaced(machines []*machine) string {
	placed := map[string]bool{}
	visitMachines(machines, nil, func(m, _ *machine) {
		for _, name := range m.applications {
			placed[name] = true
		}
	})
	var unplaced []expression
	for _, app := range w.model.applications {
		if app.units != nil && *app.units > 0 && !placed[app.name] {
			unplaced = append(unplaced, w.applications[app.name].attribute("name"))
		}
	}
	if len(unplaced) == 0 {
		return ""
	}
	at, locals := w.address("local", "unplaced_applications"), w.file(machinesFile).block("locals")
	locals.comment("Juju would give these applications any machine that is still empty, so the machines wait for them.")
	locals.set(at.name, list(unplaced))
	return at.String()
}

// visitMachines visits each machine before its containers.
func visitMachines(machines []*machine, host *machine, visit func(m, host *machine)) {
	for _, m := range machines {
		visit(m, host)
		visitMachines(m.containers, m, visit)
	}
}

func (w *modelWriter) writeMachine(m *machine, at, host address, unplaced string) {
	for _, name := range m.applications {
		w.machines[name] = append(w.machines[name], at)
	}
	resource := w.inModel(machinesFile, at, w.importID(m.id))
	var ignored []expression
	if m.sshHost == "" {
		resource.setText("base", m.base)
		resource.setText("constraints", m.constraints)
	} else {
		keyFile := func(which, unset string) expression {
			return w.variable([]string{at.name, which, "key_file"},
				"The path of the "+which+" SSH key for "+at.String()+". Only creating it needs this.", reference("string"), quoted(unset))
		}
		resource.setText("ssh_address", m.sshHost)
		resource.set("private_key_file", keyFile("private", at.name+".key"))
		resource.set("public_key_file", keyFile("public", at.name+".key.pub"))
		ignored = []expression{reference("ssh_address"), reference("private_key_file"), reference("public_key_file")}
		w.notes.add(at.String(), "Juju does not record the SSH user and keys with which it was added, so the paths of the keys are variables")
	}
	needed := w.subnetsOf(canon.ConstraintsSpaces(m.constraints))
	if m.kind != "" {
		resource.set("placement", template(part{text: m.kind + ":"}, part{ref: host.attribute("machine_id")}))
	} else if unplaced != "" {
		needed = append(needed, unplaced)
	}
	if m.disks.Count > 0 {
		resource.set("disks", w.directive(m.disks))
		ignored = append(ignored, reference("disks")) // Juju shows the disks, but not the directive that asked for them
	}
	resource.set("annotations", w.textMap(at, m.annotations, mapValue))
	dependOn(resource, needed)
	ignoreChanges(resource, ignored...)
}
