package main_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/juju/juju/api"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/client"
	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/loggo"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/sandbox/control"
)

var sandbox *control.Sandbox

func TestMain(m *testing.M) {
	var err error
	sandbox, err = control.Start(context.Background(), control.Options{Dir: os.Getenv("SANDBOX_DIR"), Charms: []string{"testdata/charms"}})
	if err == nil {
		m.Run()
		err = sandbox.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must panics rather than take a *testing.T, so that it can wrap a call with two results.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s is %q, want %q in it", what, text, part)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func adminInfo(on *control.Sandbox) *api.Info {
	info := on.Info
	return &api.Info{
		Addrs: info.FrontAddresses[:1], CACert: info.FrontCACert, ControllerUUID: info.ControllerUUID,
		Tag: names.NewUserTag(info.Username), Password: info.Password,
	}
}

func connect(t *testing.T, on *control.Sandbox, model names.ModelTag) api.Connection {
	t.Helper()
	info := adminInfo(on)
	info.ModelTag = model
	conn := must(api.Open(info, api.DialOpts{}))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

type model struct {
	t          *testing.T
	sandbox    *control.Sandbox
	name       string
	tag        names.ModelTag
	controller api.Connection
	conn       api.Connection
	apps       *application.Client
}

// newModel makes a model, and checks at the end that it can be destroyed with all that it holds.
func newModel(t *testing.T, cloud string) *model {
	t.Helper()
	return newModelOn(t, sandbox, cloud)
}

func newModelOn(t *testing.T, on *control.Sandbox, cloud string) *model {
	t.Helper()
	m := &model{t: t, sandbox: on, controller: connect(t, on, names.ModelTag{})}
	m.name = fmt.Sprintf("%s-%d", strings.ToLower(strings.NewReplacer("/", "-", "_", "-").Replace(t.Name())), time.Now().UnixNano())
	check(t, on.NumberInOrder(m.name))
	credential := names.NewCloudCredentialTag(cloud + "/admin/" + cloud)
	made := must(modelmanager.NewClient(m.controller).CreateModel(m.name, "admin", cloud, "", credential, nil))
	m.tag = names.NewModelTag(made.UUID)
	m.conn = connect(t, on, m.tag)
	m.apps = application.NewClient(m.conn)
	t.Cleanup(func() {
		if !t.Failed() {
			m.destroy(true)
		}
	})
	return m
}

func onBothClouds(t *testing.T, test func(*testing.T, *model)) {
	for _, cloud := range []string{control.MachineCloud, control.KubernetesCloud} {
		t.Run(cloud, func(t *testing.T) { test(t, newModel(t, cloud)) })
	}
}

func (m *model) destroy(destroyStorage bool) {
	m.t.Helper()
	models := modelmanager.NewClient(m.controller)
	gone := func() bool {
		for _, listed := range must(models.ListModels("admin")) {
			if listed.UUID == m.tag.Id() {
				return false
			}
		}
		return true
	}
	if !gone() {
		check(m.t, models.DestroyModel(m.tag, &destroyStorage, nil, nil, nil))
		eventually(m.t, "the model to go", gone)
	}
}

func (m *model) deploy(charm string, units int) {
	m.t.Helper()
	m.deployWith(application.DeployFromRepositoryArg{CharmName: charm, NumUnits: &units})
}

func (m *model) deployWith(arg application.DeployFromRepositoryArg) {
	m.t.Helper()
	if _, _, errs := m.apps.DeployFromRepository(arg); len(errs) > 0 {
		m.t.Fatal(errs)
	}
}

func (m *model) remove(arg application.DestroyApplicationsParams) {
	m.t.Helper()
	if err := must(m.apps.DestroyApplications(arg))[0].Error; err != nil {
		m.t.Fatal(err)
	}
}

// status reads again if Juju fails because the agents removed something meanwhile.
func (m *model) status() (status *params.FullStatus) {
	m.t.Helper()
	var err error
	eventually(m.t, "a whole status", func() bool {
		status, err = client.NewClient(m.conn, loggo.GetLogger("test")).Status(nil)
		return !params.IsCodeNotFound(err)
	})
	check(m.t, err)
	return status
}

// settled is the status once the agents have done all that they can.
func (m *model) settled() *params.FullStatus {
	m.t.Helper()
	check(m.t, m.sandbox.Settle(m.name))
	return m.status()
}

func (m *model) await(what string, done func(*params.FullStatus) bool) {
	m.t.Helper()
	eventually(m.t, what, func() bool { return done(m.status()) })
}
