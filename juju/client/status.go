package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/readcache"
	"terraform-provider-juju/juju/client/transport"
)

// Status is the status of a whole model at one moment. Callers share it and must not change it.
type Status struct {
	full  params.FullStatus
	units map[string][]Unit // by application, oldest first
	// These maps are keyed by Relation.key.
	relations       map[string]Relation
	relationNumbers map[string]int
	// containerRelations are those that give a principal its subordinates.
	containerRelations map[string]bool
	subordinates       map[string][]Unit // by the principal unit's name
	principalsOn       map[string][]Unit // by machine
	// storage is nil unless the controller was asked to include it.
	storage *storageListing
}

// Unit is one unit as status shows it.
type Unit struct {
	Name, Machine, Address string
	// Status and Message are the workload's.
	Status, Message           string
	AgentStatus, AgentMessage string
	OpenPorts                 []string
	Leader, Dying             bool

	agentSince time.Time
	principal  string // the unit that a subordinate belongs to
	pod        string // "" until the pod has reported to Juju
	refreshing bool   // it still runs another charm than its application's
}

// Application returns the name of the unit's application.
func (u Unit) Application() string { return applicationOf(u.Name) }

func applicationOf(unit string) string {
	application, _, _ := strings.Cut(unit, "/")
	return application
}

func (u Unit) number() int {
	_, digits, _ := strings.Cut(u.Name, "/")
	n, _ := strconv.Atoi(digits)
	return n
}

func compareUnits(a, b Unit) int {
	return cmp.Or(cmp.Compare(a.Application(), b.Application()), cmp.Compare(a.number(), b.number()))
}

func (u Unit) message() string { return cmp.Or(u.Message, u.AgentMessage) }

// isAllocating reports whether the unit is still waiting for its machine or its pod.
func (u Unit) isAllocating() bool { return u.AgentStatus == "allocating" }

// neverHadPod reports whether no pod has claimed a unit on Kubernetes. No hook has run then, and Juju knows of no volume.
func (u Unit) neverHadPod() bool { return u.isAllocating() && u.pod == "" }

func (u Unit) lacksAgent() bool { return u.isAllocating() || u.AgentStatus == "lost" }

// String gives the unit with its status and message.
func (u Unit) String() string {
	text := fmt.Sprintf("%s (%s, agent %s", u.Name, u.Status, u.AgentStatus)
	if message := u.message(); message != "" {
		text += ": " + message
	}
	return text + ")"
}

// DescribeUnits lists units with their statuses, for an error.
func DescribeUnits(units []Unit) string {
	described := make([]string, len(units))
	for i, unit := range units {
		described[i] = unit.String()
	}
	return strings.Join(described, ", ")
}

// fetchStatus includes storage until this process first writes to the model. A
// refresh then learns of it without another call, and the polls of an apply stay small.
func (m *Model) fetchStatus(ctx context.Context) (*Status, error) {
	var full params.FullStatus
	var args params.StatusParams
	err := m.session.Read(ctx, func(conn *transport.Conn) (err error) {
		args.IncludeStorage = m.session.Generation() == 0 && conn.Can(transport.StatusWithStorage)
		full, err = call[params.FullStatus](conn, "Client", "FullStatus", args)
		return err
	})
	if err != nil {
		return nil, m.notFoundIfModelGone(ctx, err)
	}
	status := newStatus(full)
	if args.IncludeStorage {
		status.storage = new(newStorageListing(full.Storage, full.Volumes))
	}
	return status, nil
}

// notFoundIfModelGone replaces err with a NotFoundError if the model no longer exists. A connection that was opened
// before the model was removed gets errors that do not say so.
func (m *Model) notFoundIfModelGone(ctx context.Context, err error) error {
	if err != nil && !IsUnanswered(err) && !IsNotFound(err) {
		if _, lookErr := m.client.modelInfo(ctx, m.UUID); IsNotFound(lookErr) {
			return lookErr
		}
	}
	return err
}

func newStatus(full params.FullStatus) *Status {
	s := &Status{full: full, units: map[string][]Unit{}, relations: map[string]Relation{}, relationNumbers: map[string]int{},
		containerRelations: map[string]bool{}, subordinates: map[string][]Unit{}, principalsOn: map[string][]Unit{}}
	for _, application := range full.Applications {
		s.addUnits(application.Units, Unit{})
	}
	for _, units := range s.units {
		slices.SortFunc(units, compareUnits)
	}
	for _, raw := range full.Relations {
		if relation, ok := relationOf(raw.Endpoints); ok {
			s.relations[relation.key()], s.relationNumbers[relation.key()] = relation, raw.Id
			s.containerRelations[relation.key()] = raw.Scope == "container"
		}
	}
	return s
}

// addUnits records units and their subordinates, which Juju's status nests under the principal unit.
func (s *Status) addUnits(units map[string]params.UnitStatus, principal Unit) {
	for name, raw := range units {
		unit := Unit{
			Name:         name,
			Machine:      cmp.Or(raw.Machine, principal.Machine),
			principal:    principal.Name,
			pod:          raw.ProviderId,
			Address:      cmp.Or(raw.PublicAddress, raw.Address),
			Status:       raw.WorkloadStatus.Status,
			Message:      raw.WorkloadStatus.Info,
			AgentStatus:  raw.AgentStatus.Status,
			AgentMessage: raw.AgentStatus.Info,
			OpenPorts:    raw.OpenedPorts,
			Leader:       raw.Leader,
			Dying:        isDying(raw.AgentStatus.Life) || isDying(raw.WorkloadStatus.Life),
			refreshing:   raw.Charm != "" && raw.Charm != s.full.Applications[applicationOf(name)].Charm,
		}
		if since := raw.AgentStatus.Since; since != nil {
			unit.agentSince = *since
		}
		s.units[unit.Application()] = append(s.units[unit.Application()], unit)
		if principal.Name != "" {
			s.subordinates[principal.Name] = append(s.subordinates[principal.Name], unit)
		} else {
			s.principalsOn[unit.Machine] = append(s.principalsOn[unit.Machine], unit)
		}
		s.addUnits(raw.Subordinates, unit)
	}
}

// Units returns every unit of the model, in order.
func (s *Status) Units() []Unit {
	var all []Unit
	for _, units := range s.units {
		all = append(all, units...)
	}
	slices.SortFunc(all, compareUnits)
	return all
}

// UnitsOf returns an application's units, oldest first.
func (s *Status) UnitsOf(application string) []Unit { return slices.Clone(s.units[application]) }

// HasApplication reports whether the model has that application, dying or not.
func (s *Status) HasApplication(name string) bool {
	_, ok := s.full.Applications[name]
	return ok
}

// machine finds a machine or a container.
func (s *Status) machine(id string) (params.MachineStatus, bool) {
	host, _, _ := strings.Cut(id, "/")
	machine, ok := s.full.Machines[host]
	for ok && machine.Id != id {
		parts := strings.Split(id, "/")
		depth := strings.Count(machine.Id, "/") + 3
		if depth > len(parts) {
			return machine, false
		}
		machine, ok = machine.Containers[strings.Join(parts[:depth], "/")]
	}
	return machine, ok
}

// Status returns a status that reflects every write of this run.
func (m *Model) Status(ctx context.Context) (*Status, error) { return m.status.Current(ctx) }

// ReadAhead starts fetching the model's status in the background, since refreshing most resources in the model needs it.
func (m *Model) ReadAhead(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readcache.MaxAge)
	go func() {
		defer cancel()
		_, _ = m.Status(ctx) // a reader that needs it meets the same error
	}()
}

// statusWith returns a status that has the application, or a NotFoundError.
func (m *Model) statusWith(ctx context.Context, application string) (*Status, error) {
	status, err := m.status.Containing(ctx, func(s *Status) bool { return s.HasApplication(application) })
	if err == nil {
		status, err = m.completeStatus(ctx, status, func(name string) bool { return name == application })
	}
	if err == nil && !status.HasApplication(application) {
		return nil, &NotFoundError{"application", application}
	}
	return status, err
}

// incompleteStatusWait is how long a status is read again while it has an error in place of an application.
const incompleteStatusWait = 3 * time.Second

// completeStatus returns the status itself if it describes each application that matters, and otherwise a later one.
// Juju puts an error in an application's place if one of its units is removed just while the status is being made.
func (m *Model) completeStatus(ctx context.Context, status *Status, matters func(application string) bool) (*Status, error) {
	isComplete := func() bool {
		for name, application := range status.full.Applications {
			if application.Err != nil && matters(name) {
				return false
			}
		}
		return true
	}
	if isComplete() {
		return status, nil
	}
	window := retryWindowOf(incompleteStatusWait)
	err := m.status.Await(ctx, func(later *Status) (bool, string, error) {
		status = later
		return isComplete() || window.expired(), "a complete status", nil
	})
	return status, err
}
