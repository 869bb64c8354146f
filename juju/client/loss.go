package client

import (
	"cmp"
	"slices"
	"strings"
)

// Target is what a removal is aimed at. Exactly one field of the first group is set.
type Target struct {
	Model       bool
	Application string
	Units       []string
	Machine     string
	Offer       string
	Relation    *Relation
	Secret      string
	// consumedOffer is the name that an offer from another model has in this one.
	consumedOffer string

	// Placement is the directive that Machine was added with. If that was "lxd", Juju added a host for it, which is removed
	// too.
	Placement string
	// SpareStorage leaves out the units on Machine that hold storage, and SpareContainers those
	// in its containers. A machine with such a unit stays, until Juju removes it with its last one.
	SpareStorage, SpareContainers bool
	// spared names further units that are left out in the same way.
	spared func(Unit) bool
}

// LossKind is a kind of object that a removal can take along. Its text is part of the state format.
type LossKind string

const (
	LostApplications LossKind = "applications"
	LostUnits        LossKind = "units"
	LostStorage      LossKind = "storage"
	// LostDisks are a machine's own volumes, which no charm's storage is on.
	LostDisks    LossKind = "disks"
	LostMachines LossKind = "machines"
	// SharedMachines lose a unit or a container, and are removed only if everything else on them is too. SharedDisks are
	// their disks.
	SharedMachines LossKind = "shared_machines"
	SharedDisks    LossKind = "shared_disks"
	LostRelations  LossKind = "relations"
	LostOffers     LossKind = "offers"
	LostConsumers  LossKind = "consumers"
	LostSecrets    LossKind = "secrets"
	LostGrants     LossKind = "grants"
	// PendingUnits names applications to which Juju has yet to add units or machines. Those have no names yet, and may be
	// removed too.
	PendingUnits LossKind = "pending"
)

// Loss is everything that Juju removes along with a Target. It leaves out the target itself, and whatever is dying already.
type Loss struct {
	Names map[LossKind][]string `json:"names"`
	// Spared are the units on a Target.Machine that were left out.
	Spared []string `json:"-"`

	// owners gives the application to which a unit, a storage instance, a machine or a disk belongs.
	owners map[lostObject]string
}

type lostObject struct {
	kind LossKind
	name string
}

// IsEmpty reports whether nothing goes.
func (l Loss) IsEmpty() bool { return len(l.Names) == 0 }

// OwnerOf returns the application that a storage instance belongs to, or "" if it is detached.
func (l Loss) OwnerOf(storage string) string { return l.owners[lostObject{LostStorage, storage}] }

func (l *Loss) add(kind LossKind, owner string, names ...string) {
	for _, name := range names {
		if l.Names == nil {
			l.Names = map[LossKind][]string{}
		}
		if l.owners == nil {
			l.owners = map[lostObject]string{}
		}
		if i, found := slices.BinarySearchFunc(l.Names[kind], name, compareNames); !found {
			l.Names[kind] = slices.Insert(l.Names[kind], i, name)
			l.owners[lostObject{kind, name}] = owner
		}
	}
}

// compareNames puts db/2 before db/10.
func compareNames(a, b string) int {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return cmp.Or(cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// filter returns the objects for which keep is true.
func (l Loss) filter(keep func(lostObject) bool) (kept Loss) {
	for kind, names := range l.Names {
		for _, name := range names {
			if object := (lostObject{kind, name}); keep(object) {
				kept.add(kind, l.owners[object], name)
			}
		}
	}
	return kept
}

func (l Loss) has(kind LossKind, name string) bool {
	_, found := slices.BinarySearchFunc(l.Names[kind], name, compareNames)
	return found
}

// JoinLosses returns everything that is in any of the losses.
func JoinLosses(losses ...Loss) (all Loss) {
	for _, l := range losses {
		for kind, names := range l.Names {
			for _, name := range names {
				all.add(kind, l.owners[lostObject{kind, name}], name)
			}
		}
		all.Spared = append(all.Spared, l.Spared...)
	}
	return all
}

// HeldTo returns l without the units, storage, machines and disks that an earlier reading did not have.
func (l Loss) HeldTo(earlier Loss) Loss {
	newer := l.beyond(earlier)
	return l.filter(func(object lostObject) bool {
		recorded := []LossKind{LostUnits, LostStorage, LostMachines, SharedMachines, LostDisks, SharedDisks}
		return !slices.Contains(recorded, object.kind) || !newer.has(object.kind, object.name)
	})
}

// beyond returns what is in l and was not shown.
func (l Loss) beyond(shown Loss) Loss {
	return l.filter(func(object lostObject) bool {
		kinds := []LossKind{object.kind}
		switch object.kind {
		case PendingUnits:
			return false
		case LostMachines, SharedMachines:
			kinds = []LossKind{LostMachines, SharedMachines}
		case LostDisks, SharedDisks:
			kinds = []LossKind{LostDisks, SharedDisks}
		}
		named := slices.ContainsFunc(kinds, func(kind LossKind) bool { return shown.has(kind, object.name) })
		return !named && !shown.has(PendingUnits, l.owners[object])
	})
}

var lossLabels = []struct {
	kind  LossKind
	label string
}{
	{LostApplications, "applications"}, {LostUnits, "units"}, {LostStorage, "storage"}, {LostMachines, "machines"},
	{LostDisks, "disks"}, {SharedMachines, "machines, once nothing else is on them"}, {SharedDisks, "disks, with those machines"},
	{LostRelations, "integrations"}, {LostOffers, "offers"}, {LostConsumers, "consumers"}, {LostSecrets, "secrets"},
	{LostGrants, "secret grants"}, {PendingUnits, "units that Juju has yet to add to"},
}

// String lists everything, with one line for each kind. The lines are indented, so that Terraform does not wrap them.
func (l Loss) String() string {
	var lines []string
	for _, entry := range lossLabels {
		if names := l.Names[entry.kind]; len(names) > 0 {
			lines = append(lines, "  "+entry.label+": "+strings.Join(names, ", "))
		}
	}
	return strings.Join(lines, "\n")
}

// WithPending returns the loss along with the units that Juju has yet to add to an application.
func (l Loss) WithPending(application string) Loss {
	l = JoinLosses(l)
	l.add(PendingUnits, "", application)
	return l
}
