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
)

// Status is the status of a whole model at one moment. Callers share it and must not change it.
type Status struct {
	full  params.FullStatus
	units map[string][]Unit // by application, oldest first
	// Both maps are keyed by Relation.key.
	relations       map[string]Relation
	relationNumbers map[string]int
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
	refreshing bool // it still runs another charm than its application's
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

// String gives the unit with its status and message.
func (u Unit) String() string {
	text := fmt.Sprintf("%s (%s, agent %s", u.Name, u.Status, u.AgentStatus)
	if message := cmp.Or(u.Message, u.AgentMessage); message != "" {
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

func (m *Model) fetchStatus(ctx context.Context) (*Status, error) {
	full, err := read[params.FullStatus](ctx, m.session, "Client", "FullStatus", params.StatusParams{})
	if err != nil {
		return nil, m.notFoundIfModelGone(ctx, err)
	}
	return newStatus(full), nil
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
	s := &Status{full: full, units: map[string][]Unit{}, relations: map[string]Relation{}, relationNumbers: map[string]int{}}
	for _, application := range full.Applications {
		s.addUnits(application.Units, "")
	}
	for _, units := range s.units {
		slices.SortFunc(units, compareUnits)
	}
	for _, raw := range full.Relations {
		if relation, ok := relationOf(raw.Endpoints); ok {
			s.relations[relation.key()], s.relationNumbers[relation.key()] = relation, raw.Id
		}
	}
	return s
}

// addUnits records units and their subordinates, which Juju's status nests under the principal unit.
func (s *Status) addUnits(units map[string]params.UnitStatus, hostMachine string) {
	for name, raw := range units {
		unit := Unit{
			Name:         name,
			Machine:      cmp.Or(raw.Machine, hostMachine),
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
		s.addUnits(raw.Subordinates, unit.Machine)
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
	if err == nil && !status.HasApplication(application) {
		return nil, &NotFoundError{"application", application}
	}
	return status, err
}
