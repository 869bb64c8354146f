package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/rpc/params"
	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Application is a deployed application.
type Application struct {
	Name        string
	Charm       Release
	Local       bool
	Constraints string
	// Arch is "" if neither the charm nor the constraints tell it.
	Arch string
	// Config holds the charm's options and Juju's own, but not trust.
	Config   map[string]Option
	Bindings canon.Bindings
	// Exposure has one rule for each group of endpoints with the same sources.
	Exposure []canon.Exposure
	// Units leaves out those that are being removed.
	Units []Unit
	// Scale is the number of units that the application should have.
	Scale int

	Trust, Subordinate, Dying bool
}

// Option is the value of one config option.
type Option struct {
	Type, Value string
	// Chosen is true if somebody set a value other than the default.
	Chosen bool
}

// Holds reports whether the option has the value that was written.
func (o Option) Holds(written string) bool { return canon.OptionEqual(o.Type, written, o.Value) }

// applicationReply is the answer to Application.Get. Juju's own type would round large integers.
type applicationReply struct {
	CharmConfig       map[string]optionReply `json:"config"`
	ApplicationConfig map[string]optionReply `json:"application-config"`
	Base              params.Base            `json:"base"`
	Constraints       constraints.Value      `json:"constraints"`
	EndpointBindings  map[string]string      `json:"endpoint-bindings"`
}

type optionReply struct {
	Type   string          `json:"type"`
	Source string          `json:"source"`
	Value  json.RawMessage `json:"value"`
}

func (r optionReply) option() Option {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(r.Value))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // an unset option has no value at all
	if r.Type == "bool" {
		r.Type = "boolean" // Juju's own options name the type differently from a charm's
	}
	return Option{Type: r.Type, Value: canon.FormatValue(value), Chosen: r.Source == "user"}
}

const trustOption = "trust"

// Application reads an application, with one call in addition to the model's cached status.
func (m *Model) Application(ctx context.Context, name string) (*Application, error) {
	var status *Status
	var reply applicationReply
	var group errgroup.Group
	group.Go(func() (err error) {
		status, err = m.statusWith(ctx, name)
		return err
	})
	group.Go(func() (err error) {
		reply, err = m.settingsOf(ctx, name)
		return err
	})
	if err := group.Wait(); transport.Is(err, transport.Dying) {
		return &Application{Name: name, Dying: true}, nil
	} else if err != nil {
		return nil, err
	}
	return m.describeApplication(ctx, status, name, reply)
}

func (m *Model) describeApplication(ctx context.Context, status *Status, name string, reply applicationReply) (*Application, error) {
	raw := status.full.Applications[name]
	if raw.Err != nil {
		return nil, fmt.Errorf("the controller cannot report the application's status: %s", raw.Err.Message)
	}
	url, err := parseCharmURL(raw.Charm)
	if err != nil {
		return nil, err
	}
	base, err := m.baseOf(ctx, raw, url, reply.Base)
	if err != nil {
		return nil, err
	}
	app := &Application{
		Name: name,
		Charm: Release{
			Name: url.Name, Base: base, Channel: raw.CharmChannel, Revision: url.Revision, url: raw.Charm,
		},
		Local:       url.Schema == "local",
		Constraints: reply.Constraints.String(),
		Arch:        cmp.Or(url.Architecture, canon.ConstraintsArch(reply.Constraints.String())),
		Config:      map[string]Option{},
		Bindings:    reply.EndpointBindings,
		Exposure:    exposureOf(raw.Exposed, raw.ExposedEndpoints),
		Units:       livingUnits(status.UnitsOf(name)),
		// Status gives a principal a map of units even when it has none, and a subordinate no map.
		Subordinate: raw.Units == nil,
		Dying:       isDying(raw.Life),
	}
	app.Scale = len(app.Units)
	if m.Kubernetes() {
		app.Scale = raw.Scale
	}
	for _, options := range []map[string]optionReply{reply.CharmConfig, reply.ApplicationConfig} {
		for key, option := range options {
			app.Config[key] = option.option()
		}
	}
	app.Trust = app.Config[trustOption].Value == "true"
	delete(app.Config, trustOption)
	return app, nil
}

func (m *Model) settingsOf(ctx context.Context, name string) (applicationReply, error) {
	reply, err := read[applicationReply](ctx, m.session, "Application", "Get",
		params.ApplicationGet{ApplicationName: name, BranchName: masterBranch})
	return reply, m.notFoundIfModelGone(ctx, m.notFoundIfApplicationGone(ctx, err, name))
}

// masterBranch is the config generation that units run.
const masterBranch = "master"

func livingUnits(units []Unit) []Unit {
	return slices.DeleteFunc(units, func(u Unit) bool { return u.Dying })
}

// Machines lists the machines that units are on, each once.
func Machines(units []Unit) []string {
	var ids []string
	for _, unit := range units {
		if unit.Machine != "" {
			ids = append(ids, unit.Machine)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func exposureOf(exposed bool, endpoints map[string]params.ExposedEndpoint) []canon.Exposure {
	if !exposed {
		return nil
	}
	if len(endpoints) == 0 {
		return []canon.Exposure{{}}
	}
	var rules []canon.Exposure
	for _, endpoint := range slices.Sorted(maps.Keys(endpoints)) {
		sources := endpoints[endpoint]
		rule := canon.Exposure{
			Endpoints: endpoint, Spaces: strings.Join(sources.ExposeToSpaces, ","), CIDRs: strings.Join(sources.ExposeToCIDRs, ","),
		}
		rules = canon.AddExposure(rules, rule)
	}
	return rules
}

// CharmOf returns what the application's charm declares.
func (m *Model) CharmOf(ctx context.Context, app *Application) (*Charm, error) {
	return m.charmInModel(ctx, app.Charm.url)
}

// charmByApplicationName returns what an application's charm declares without reading the model's status. Unlike
// CharmOf, it needs write access.
func (m *Model) charmByApplicationName(ctx context.Context, application string) (*Charm, error) {
	release, err := m.releaseOf(ctx, application)
	if err != nil {
		return nil, err
	}
	return m.charmInModel(ctx, release.url)
}

func (m *Model) releaseOf(ctx context.Context, application string) (Release, error) {
	reply, err := read[params.CharmURLOriginResult](ctx, m.session, "Application", "GetCharmURLOrigin",
		params.ApplicationGet{ApplicationName: application, BranchName: masterBranch})
	if err == nil && reply.Error != nil {
		err = reply.Error
	}
	if err != nil {
		return Release{}, m.notFoundIfApplicationGone(ctx, err, application)
	}
	url, err := parseCharmURL(reply.URL)
	if err != nil {
		return Release{}, err
	}
	return Release{
		Name: url.Name, Base: baseText(reply.Origin.Base), Channel: channelOf(reply.Origin),
		Revision: url.Revision, url: reply.URL, origin: reply.Origin,
	}, nil
}

// applicationInfo is the cheapest call that reads one application without the cache.
func (m *Model) applicationInfo(ctx context.Context, name string) (*params.ApplicationResult, error) {
	item, err := readOne(ctx, m.session, "Application", "ApplicationsInfo", entities(applicationTag(name)),
		func(r params.ApplicationInfoResult) *params.Error { return r.Error })
	if transport.Is(err, transport.Dying) { // Juju 4 no longer describes an application that is about to go
		return &params.ApplicationResult{Life: "dead"}, nil
	}
	if err != nil {
		return nil, m.notFoundIfApplicationGone(ctx, err, name)
	}
	if item.Result == nil {
		return nil, fmt.Errorf("the controller returned nothing on application %q", name)
	}
	return item.Result, nil
}

// notFoundIfApplicationGone turns Juju's "not found" into a NotFoundError, unless the application exists and only
// something that it refers to is missing.
func (m *Model) notFoundIfApplicationGone(ctx context.Context, err error, name string) error {
	if transport.Is(err, transport.NotFound) && !transport.IsMissing(err) {
		if status, lookErr := m.status.Fresh(ctx); lookErr != nil || status.HasApplication(name) {
			return cmp.Or(lookErr, err)
		}
	}
	return asNotFound(err, "application", name)
}

// ApplicationNameTaken reports whether a live application has that name. One that is very new may be missed.
func (m *Model) ApplicationNameTaken(ctx context.Context, name string) (bool, error) {
	status, err := m.status.Recent(ctx)
	if err != nil || !status.HasApplication(name) {
		return false, err
	}
	existing, err := m.applicationInfo(ctx, name) // this run may have removed it since
	return err == nil && existing.Life == "alive", ignoreNotFound(err)
}

// Outcome is what Juju decided about an application that was just deployed or changed.
type Outcome struct {
	Subordinate bool
	Stores      Stores
	Machines    []string
	Units       []Unit
}

// Outcome reads those decisions without reading the whole model.
func (m *Model) Outcome(ctx context.Context, name string) (Outcome, error) {
	var outcome Outcome
	var group errgroup.Group
	group.Go(func() error {
		stores, err := m.fetchStores(ctx, name)
		outcome.Stores = stores[name]
		return err
	})
	if m.Kubernetes() { // which has neither machines nor subordinates
		group.Go(func() (err error) {
			outcome.Units, err = m.freshUnits(ctx, name)
			return err
		})
	} else {
		group.Go(func() error {
			info, err := m.applicationInfo(ctx, name)
			outcome.Subordinate = err == nil && !info.Principal
			return err
		})
		group.Go(func() (err error) {
			outcome.Units, err = m.awaitMachines(ctx, name)
			return err
		})
	}
	err := group.Wait()
	if outcome.Subordinate {
		outcome.Units = nil
	}
	outcome.Machines = Machines(outcome.Units)
	return outcome, err
}

// awaitMachines waits, for one retryWindow at most, until Juju has assigned a machine to each unit. Juju does that
// shortly after it has accepted the unit.
func (m *Model) awaitMachines(ctx context.Context, name string) (units []Unit, err error) {
	window := newRetryWindow()
	err = transport.Poll(ctx, func() (bool, string, error) {
		units, err = m.freshUnits(ctx, name)
		assigned := !slices.ContainsFunc(units, func(u Unit) bool { return u.Machine == "" })
		return assigned || window.expired(), "its units to be given machines", err
	})
	return units, err
}
