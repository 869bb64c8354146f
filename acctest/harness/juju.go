package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/juju/juju/api"
	"github.com/juju/juju/api/client/action"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/applicationoffers"
	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/crossmodel"
	coremodel "github.com/juju/juju/core/model"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness/admin"
)

// Juju is the administrator's view of the controller. Its methods take a model
// by name, by "owner/name" or by UUID, and end the test on any error.
type Juju struct {
	// Admin is the same view with errors returned.
	Admin *admin.Controller

	t          *testing.T
	controller *controller
	prefix     string
}

func newJuju(t *testing.T, c *controller, prefix string) *Juju {
	j := &Juju{Admin: admin.New(c.account), t: t, controller: c, prefix: prefix}
	t.Cleanup(j.Admin.Close)
	t.Cleanup(j.removeUsers)
	t.Cleanup(j.removeModels)
	return j
}

func (j *Juju) must(err error) {
	j.t.Helper()
	if err != nil {
		j.t.Fatalf("as the administrator: %v", err)
	}
}

// HasRealAgents reports whether charms' hooks run, which they do not on the sandbox.
func (j *Juju) HasRealAgents() bool { return j.controller.sandbox == nil }

// Eventually waits until condition holds, and says what it waited for if it never does.
func (j *Juju) Eventually(what string, condition func() bool) {
	j.t.Helper()
	j.poll(what, 20*time.Millisecond, condition)
}

const longestPause = time.Second

func (j *Juju) poll(what string, firstPause time.Duration, condition func() bool) {
	j.t.Helper()
	limit := 3 * time.Minute
	if j.controller.sandbox == nil {
		limit = 10 * time.Minute
	}
	deadline := time.Now().Add(limit)
	for pause := firstPause; !condition(); pause = min(2*pause, longestPause) {
		if time.Now().After(deadline) || suite.ctx.Err() != nil {
			j.t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// Controller returns a connection for any of Juju's controller clients. Do not close it.
func (j *Juju) Controller() api.Connection {
	j.t.Helper()
	conn, err := j.Admin.Connect("")
	j.must(err)
	return conn
}

// Conn returns a connection for any of Juju's model clients. Do not close it.
func (j *Juju) Conn(model string) api.Connection {
	j.t.Helper()
	conn, err := j.Admin.Connect(j.UUID(model))
	j.must(err)
	return conn
}

// UUID returns a model's UUID.
func (j *Juju) UUID(model string) string {
	j.t.Helper()
	found, err := j.Admin.Model(model)
	j.must(err)
	return found.UUID
}

// HasModel reports whether a model exists, dying or not.
func (j *Juju) HasModel(model string) bool {
	j.t.Helper()
	_, err := j.Admin.Model(model)
	if errors.Is(err, admin.ErrNoModel) {
		return false
	}
	j.must(err)
	return true
}

// ModelConfig returns every key of a model's config, inherited ones included.
func (j *Juju) ModelConfig(model string) map[string]string {
	j.t.Helper()
	values, err := modelconfig.NewClient(j.Conn(model)).ModelGet()
	j.must(err)
	config := map[string]string{}
	for key, value := range values {
		config[key] = text(value)
	}
	return config
}

// Status returns a model's status.
func (j *Juju) Status(model string) *params.FullStatus {
	j.t.Helper()
	status, err := j.Admin.Status(j.UUID(model))
	j.must(err)
	return status
}

// Applications returns the names of a model's applications, in order.
func (j *Juju) Applications(model string) []string {
	j.t.Helper()
	return slices.Sorted(maps.Keys(j.Status(model).Applications))
}

// Application returns the status of an application that must exist.
func (j *Juju) Application(model, name string) params.ApplicationStatus {
	j.t.Helper()
	status, found := j.Status(model).Applications[name]
	if !found {
		j.t.Fatalf("model %s has no application %s", model, name)
	}
	return status
}

// Units returns the names of a principal application's units, oldest first.
func (j *Juju) Units(model, name string) []string {
	j.t.Helper()
	return slices.SortedFunc(maps.Keys(j.Application(model, name).Units), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
}

// AwaitUnits waits until a principal application has n units, all with idle agents.
func (j *Juju) AwaitUnits(model, name string, n int) {
	j.t.Helper()
	j.Eventually(fmt.Sprintf("%s has %d idle units", name, n), func() bool {
		units := slices.Collect(maps.Values(j.Application(model, name).Units))
		return len(units) == n && !slices.ContainsFunc(units, func(u params.UnitStatus) bool { return u.AgentStatus.Status != "idle" })
	})
}

// Related reports whether a relation joins two sides, each "db" or "db:endpoint".
func (j *Juju) Related(model, one, other string) bool {
	j.t.Helper()
	return admin.Related(j.Status(model), one, other)
}

func (j *Juju) applications(model string) *application.Client {
	j.t.Helper()
	return application.NewClient(j.Conn(model))
}

// Get returns an application's config, constraints and bindings as Juju gives them.
func (j *Juju) Get(model, name string) *params.ApplicationGetResults {
	j.t.Helper()
	results, err := j.applications(model).Get(coremodel.GenerationMaster, name)
	j.must(err)
	return results
}

// Config returns the value of each option that has one, defaults and trust included.
func (j *Juju) Config(model, name string) map[string]string {
	j.t.Helper()
	results := j.Get(model, name)
	config := map[string]string{}
	for _, options := range []map[string]any{results.ApplicationConfig, results.CharmConfig} {
		for key, option := range options {
			if details, _ := option.(map[string]any); details["value"] != nil {
				config[key] = text(details["value"])
			}
		}
	}
	return config
}

// Constraints returns an application's constraints.
func (j *Juju) Constraints(model, name string) constraints.Value {
	j.t.Helper()
	return j.Get(model, name).Constraints
}

// Offers returns a model's offers by name.
func (j *Juju) Offers(model string) map[string]*crossmodel.ApplicationOfferDetails {
	j.t.Helper()
	found, err := j.Admin.Model(model)
	j.must(err)
	list, err := applicationoffers.NewClient(j.Controller()).ListOffers(crossmodel.ApplicationOfferFilter{OwnerName: found.Owner, ModelName: found.Name})
	j.must(err)
	offers := map[string]*crossmodel.ApplicationOfferDetails{}
	for _, offer := range list {
		offers[offer.OfferName] = offer
	}
	return offers
}

// FileResource downloads what was uploaded for an application's resource.
func (j *Juju) FileResource(model, application, resource string) string {
	j.t.Helper()
	client, err := j.Conn(model).HTTPClient()
	j.must(err)
	var response *http.Response
	j.must(client.Get(j.t.Context(), "/applications/"+application+"/resources/"+resource, &response))
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	j.must(err)
	return string(content)
}

// ActionRuns counts the tasks that Juju has queued for an action on a unit ("db/0") or on all units of an application ("db").
func (j *Juju) ActionRuns(model, receiver, name string) (runs int) {
	j.t.Helper()
	client := action.NewClient(j.Conn(model))
	listed, err := client.ListOperations(action.OperationQueryArgs{})
	j.must(err)
	for _, operation := range listed.Operations {
		for _, task := range operation.Actions {
			unit, err := names.ParseUnitTag(task.Action.Receiver)
			if err == nil && task.Action.Name == name && (unit.Id() == receiver || strings.HasPrefix(unit.Id(), receiver+"/")) {
				runs++
			}
		}
	}
	return runs
}

// text writes a value from JSON as a user would, large numbers included.
func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
