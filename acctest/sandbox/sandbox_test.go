package main_test

import (
	"errors"
	"fmt"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/httpbakery"
	"github.com/juju/charm/v12"
	"github.com/juju/juju/api"
	"github.com/juju/juju/api/authentication"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/charms"
	cloudclient "github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/api/client/resources"
	"github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/api/client/usermanager"
	commoncharm "github.com/juju/juju/api/common/charm"
	"github.com/juju/juju/cloud"
	corebase "github.com/juju/juju/core/base"
	coresecrets "github.com/juju/juju/core/secrets"
	"github.com/juju/juju/version"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/control"
)

func TestRefreshAndCharmhubFaults(t *testing.T) {
	m := newModel(t, control.MachineCloud)
	name := "own" + strings.ReplaceAll(m.name, "-", "")
	check(t, sandbox.PublishCharm(charmhub.Publication{Charm: name, CopyOf: "db"}))
	check(t, sandbox.FailCharmhub(name, 1, charmhub.HTMLPage))
	_, _, errs := m.apps.DeployFromRepository(application.DeployFromRepositoryArg{CharmName: name})
	equal(t, "the number of errors", len(errs), 1)
	equal(t, "the number of requests", must(sandbox.CharmhubRequests(name)), 1)
	m.deploy(name, 1)
	m.settled()

	check(t, sandbox.PublishCharm(charmhub.Publication{Charm: name, Number: 20, Channels: []string{"stable"}}))
	url, origin, err := m.apps.GetCharmURLOrigin("", name)
	check(t, err)
	store := charms.NewClient(m.conn)
	next := must(store.ResolveCharms([]charms.CharmToResolve{{URL: url, Origin: origin}}))[0]
	check(t, next.Error)
	origin = must(store.AddCharm(next.URL, next.Origin, false))
	check(t, m.apps.SetCharm("", application.SetCharmConfig{ApplicationName: name, CharmID: application.CharmID{URL: next.URL.String(), Origin: origin}}))
	app := m.settled().Applications[name]
	equal(t, "the revision", app.CharmRev, 20)
	equal(t, "the charm that the unit lags on", app.Units[name+"/0"].Charm, "")
}

func TestCharmsThatAssumeKubernetes(t *testing.T) {
	onBothClouds(t, func(t *testing.T, m *model) {
		_, _, errs := m.apps.DeployFromRepository(application.DeployFromRepositoryArg{CharmName: "sidecar"})
		if m.status().Model.Type == "caas" {
			check(t, errors.Join(errs...))
			equal(t, "the status", m.settled().Applications["sidecar"].Status.Status, "active")
		} else {
			equal(t, "the number of errors", len(errs), 1)
			contains(t, "the refusal", fmt.Sprint(errs), "Kubernetes")
		}
	})
}

func TestUploads(t *testing.T) {
	m := newModel(t, control.MachineCloud)
	_, data, err := must(charmhub.New("testdata/charms")).Archive("web", 1)
	check(t, err)
	path := filepath.Join(t.TempDir(), "web.charm")
	check(t, os.WriteFile(path, data, 0o600))
	url := must(must(charms.NewLocalCharmClient(m.conn)).AddLocalCharm(
		charm.MustParseURL("local:web-0"), must(charm.ReadCharmArchive(path)), false, version.Current))
	origin := commoncharm.Origin{Source: commoncharm.OriginLocal, Architecture: "amd64", Base: corebase.MustParseBaseFromString("ubuntu@24.04")}
	check(t, m.apps.Deploy(application.DeployArgs{
		ApplicationName: "local", NumUnits: 1, CharmID: application.CharmID{URL: url.String(), Origin: origin}, CharmOrigin: origin,
	}))
	m.deploy("web", 1)
	equal(t, "the local charm's status", m.settled().Applications["local"].Status.Status, "active")

	uploads := must(resources.NewClient(m.conn))
	check(t, uploads.Upload("web", "site", "site.txt", "", strings.NewReader("hello")))
	equal(t, "the file", string(must(sandbox.Resource(m.name, "web", "site")).Content), "hello")
	check(t, uploads.Upload("web", "image", "", "", strings.NewReader("registrypath: example.invalid/web:1\nusername: u\npassword: p\n")))
	image := must(sandbox.Resource(m.name, "web", "image"))
	equal(t, "the image", image.Image+" "+image.Username+" "+image.Password, "example.invalid/web:1 u p")
}

func TestSecrets(t *testing.T) {
	onBothClouds(t, func(t *testing.T, m *model) {
		m.deploy("web", 1)
		store := secrets.NewClient(m.conn)
		uri := must(coresecrets.ParseURI(must(store.CreateSecret("key", "", map[string]string{"value": "aGk="}))))
		check(t, must(store.GrantSecret(uri, "", []string{"web"}))[0])
		listed := must(store.ListSecrets(true, coresecrets.Filter{URI: uri}))
		equal(t, "the value", must(listed[0].Value.Values())["value"], "hi")
		check(t, store.RemoveSecret(uri, "", nil))
	})
}

func TestAddedClouds(t *testing.T) {
	clouds := cloudclient.NewClient(connect(t, sandbox, names.ModelTag{}))
	for _, kind := range []string{"kubernetes", "openstack"} {
		check(t, clouds.AddCloud(cloud.Cloud{
			Name: kind, Type: kind, Endpoint: sandbox.Info.CharmhubURL, AuthTypes: cloud.AuthTypes{cloud.UserPassAuthType},
		}, true))
		credential := cloud.NewCredential(cloud.UserPassAuthType, map[string]string{"username": "u", "password": "p"})
		check(t, clouds.AddCredential(names.NewCloudCredentialTag(kind+"/admin/"+kind).String(), credential))
		equal(t, "the password", must(clouds.CredentialContents(kind, kind, true))[0].Result.Content.Attributes["password"], "p")
		m := newModel(t, kind)
		equal[any](t, "charmhub-url", must(modelconfig.NewClient(m.conn).ModelGet())["charmhub-url"], sandbox.Info.CharmhubURL)
		m.deploy("db", 1)
		equal(t, "the status of db", m.settled().Applications["db"].Status.Status, "active")
		m.destroy(true)
		check(t, clouds.RemoveCloud(kind))
	}
}

func TestLoginWithCookies(t *testing.T) {
	name := "user" + strconv.Itoa(os.Getpid())
	users := usermanager.NewClient(connect(t, sandbox, names.ModelTag{}))
	user, _, err := users.AddUser(name, "", "secret")
	check(t, err)
	defer func() { check(t, users.RemoveUser(name)) }()
	jar := must(cookiejar.New(nil))
	login := func(interactors ...httpbakery.Interactor) {
		info := adminInfo(sandbox)
		info.Tag, info.Password = user, ""
		bakery := httpbakery.NewClient()
		bakery.Jar, bakery.InteractionMethods = jar, interactors
		check(t, must(api.Open(info, api.DialOpts{BakeryClient: bakery})).Close())
	}
	login(authentication.NewInteractor(name, func(string) (string, error) { return "secret", nil }))
	login()
}
