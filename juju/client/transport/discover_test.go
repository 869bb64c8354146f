package transport

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/httpbakery"
	"github.com/google/go-cmp/cmp"
	"github.com/juju/juju/rpc/params"
	cookiejar "github.com/juju/persistent-cookiejar"
	"gopkg.in/macaroon.v2"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

const accountsYAML = `controllers:
  prod: {user: admin@local, password: ` + mock.Password + `}
  test: {user: bob, password: 0123}
`

func entryYAML(name, address, ca string) string {
	return fmt.Sprintf("  %s:\n    uuid: %s\n    api-endpoints: ['%s']\n    cloud: lxd\n    ca-cert: |\n      %s\n",
		name, mock.ControllerUUID, address, strings.ReplaceAll(strings.TrimSpace(ca), "\n", "\n      "))
}

func controllersYAML(current string, entries ...string) string {
	return "controllers:\n" + strings.Join(entries, "") + "current-controller: " + current + "\n"
}

func writeStore(t *testing.T, files map[string]string) {
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(os.Getenv("JUJU_DATA"), name), []byte(content), 0o600))
	}
}

// twoControllers writes a store whose current controller is prod, and returns the two CAs.
func twoControllers(t *testing.T) (prodCA, testCA string) {
	mock.ClearEnvironment(t)
	_, prodCA = mock.NewCertificate(t, "juju-apiserver")
	_, testCA = mock.NewCertificate(t, "juju-apiserver")
	writeStore(t, map[string]string{
		"controllers.yaml": controllersYAML("prod", entryYAML("prod", "prod.test:17070", prodCA),
			entryYAML("test", "test.test:17070", testCA)),
		"accounts.yaml": accountsYAML,
	})
	return prodCA, testCA
}

func setenv(t *testing.T, assignments string) {
	for assignment := range strings.FieldsSeq(assignments) {
		name, text, _ := strings.Cut(assignment, "=")
		t.Setenv(name, text)
	}
}

func TestEachFieldComesFromTheBlockThenTheEnvironmentThenTheStore(t *testing.T) {
	twoControllers(t)
	setenv(t, "JUJU_CONNECTION_TIMEOUT=5 JUJU_PASSWORD=from-environment")
	settings, err := Discover(Input{ConnectionTimeout: "2m"})
	must(t, err)
	controllers := filepath.Join(os.Getenv("JUJU_DATA"), "controllers.yaml")
	accounts := filepath.Join(os.Getenv("JUJU_DATA"), "accounts.yaml")
	want := []Setting{
		{"controller", "prod", "current-controller in " + controllers},
		{"controller_addresses", "prod.test:17070", controllers},
		{"ca_certificate", "PEM text", controllers},
		{"username", "admin", accounts},
		{"password", "(hidden)", "JUJU_PASSWORD"},
		{"connection_timeout", "2m0s", "the provider block"},
	}
	if diff := cmp.Diff(want, settings.Describe()); diff != "" {
		t.Error(diff)
	}
	if settings.credentials.password != "from-environment" || strings.Contains(fmt.Sprintf("%+v", settings), "from-environment") {
		t.Error("the password is wrong, or is printed")
	}
}

func TestWhichControllerAndLogin(t *testing.T) {
	for _, c := range []struct {
		in        Input
		env, want string
	}{
		{Input{}, "JUJU_MODEL=admin/web", "prod.test:17070 admin " + mock.Password},
		{Input{}, "JUJU_CONTROLLER=test", "test.test:17070 bob 0123"},
		{Input{}, "JUJU_MODEL=test:admin/web", "test.test:17070 bob 0123"},
		{Input{}, "JUJU_MODEL=test:web JUJU_CONTROLLER=test", "test.test:17070 bob 0123"},
		{Input{Controller: "test"}, "JUJU_MODEL=prod:web JUJU_CONTROLLER=other", "test.test:17070 bob 0123"},
		{Input{Addresses: "test.test"}, "", "test.test:17070 bob 0123"},
		{Input{Addresses: "tunnel.test"}, "", "tunnel.test:17070 admin " + mock.Password},
		{Input{Username: "eve", Password: " spaced \r\n"}, "JUJU_CLIENT_ID=robot", "prod.test:17070 eve  spaced "},
		{Input{ClientID: "robot"}, "JUJU_CLIENT_SECRET=s JUJU_USERNAME=eve JUJU_PASSWORD=p", "prod.test:17070 robot s"},
	} {
		t.Run(c.env+c.want, func(t *testing.T) {
			twoControllers(t)
			setenv(t, c.env)
			s, err := Discover(c.in)
			must(t, err)
			login := s.credentials
			got := joinAddresses(s.addresses) + " " + login.user + login.clientID + " " + login.password + login.clientSecret
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAStoredPasswordGoesOnlyToItsOwnController(t *testing.T) {
	prodCA, testCA := twoControllers(t)
	borrowed, err := Discover(Input{Addresses: "other.test"})
	must(t, err)
	if borrowed.trust.public || borrowed.trust.pem != prodCA {
		t.Error("a server without the stored controller's certificate could get its password")
	}
	_, err = Discover(Input{Addresses: "other.test", CACertificate: testCA})
	wantError(t, err, Unclassified, "username is not set", "is not the one at other.test:17070")

	own, err := Discover(Input{Addresses: "other.test", Username: "eve", Password: "p"})
	must(t, err)
	if !own.trust.public {
		t.Error("an unrelated store keeps a public certificate from being accepted")
	}
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	ca, _ := twoControllers(t)
	for _, addresses := range []string{
		"a.test:17070,[2001:db8::1]:17070",
		" a.test , 2001:db8::1 ,",
		"\ufeffwss://A.test:17070/api,https://[2001:db8::1]/\r\n",
		"a.test\r\n[2001:db8::1]\r\na.test:17070",
	} {
		for _, typed := range []string{
			ca, "\ufeff" + strings.ReplaceAll(ca, "\n", "\r\n"), "\n    " + strings.ReplaceAll(ca, "\n", "\n    "),
			strings.ReplaceAll(ca, "\n", " "), strings.ReplaceAll(ca, "\n", `\n`),
		} {
			s, err := Explicit(Input{Addresses: addresses, CACertificate: typed, Username: " admin\n", Password: "p"}, "here")
			must(t, err)
			got := joinAddresses(s.addresses)
			if got != "a.test:17070, [2001:db8::1]:17070" || s.trust.pem != ca || s.credentials.user != "admin" {
				t.Errorf("%q and %q gave %s, %q and %q", addresses, typed, got, s.trust.pem, s.credentials.user)
			}
		}
	}
}

func TestWrongSettingsNameTheFieldAndItsOrigin(t *testing.T) {
	for _, c := range []struct {
		in    Input
		env   string
		files map[string]string
		want  string
	}{
		{in: Input{Addresses: "a.test:99999"}, want: "controller_addresses from the provider block"},
		{in: Input{Addresses: "ftp://a.test"}, want: `the scheme "ftp"`},
		{in: Input{Addresses: "https://admin:" + mock.Password + "@a.test"}, want: "cannot hold a user or a password"},
		{env: "JUJU_CONTROLLER_ADDRESSES=,", want: "from JUJU_CONTROLLER_ADDRESSES holds no address"},
		{env: "JUJU_CA_CERT=/etc/" + mock.Password, want: "ca_certificate from JUJU_CA_CERT holds no PEM"},
		{in: Input{CACertificate: "-----BEGIN CERTIFICATE-----\nAAAA"}, want: "ca_certificate from the provider block is cut short"},
		{env: "JUJU_USERNAME=a/b JUJU_PASSWORD=p", want: `username "a/b" from JUJU_USERNAME`},
		{env: "JUJU_USERNAME=eve", want: `is for "admin@local", not "eve" (from JUJU_USERNAME)`},
		{env: "JUJU_CONNECTION_TIMEOUT=-3", want: "connection_timeout from JUJU_CONNECTION_TIMEOUT"},
		{env: "JUJU_CLIENT_ID=robot", want: "client_id is set in JUJU_CLIENT_ID, but client_secret is not"},
		{in: Input{Username: "eve", ClientID: "robot"}, want: "not both"},
		{env: "JUJU_MODEL=prod:web JUJU_CONTROLLER=test",
			want: `JUJU_MODEL names the controller "prod" while JUJU_CONTROLLER names "test"`},
		{env: "JUJU_CONTROLLER=nope", want: `"nope" (from JUJU_CONTROLLER) is not in`},
		{in: Input{Controller: "prod"}, env: "JUJU_CONTROLLER_ADDRESSES=test.test", want: "holds none of its addresses"},
		{files: map[string]string{"controllers.yaml": ""}, want: "lists no controller"},
		{files: map[string]string{"controllers.yaml": "controllers: {a: {}, b: }"}, want: "one of: a, b"},
		{files: map[string]string{"accounts.yaml": "controllers:\n  prod: " + mock.Password}, want: "accounts.yaml is not valid (line 2)"},
		{files: map[string]string{"accounts.yaml": "controllers: {}"}, want: "run `juju login`"},
		{files: map[string]string{"accounts.yaml": "controllers: {prod: {user: admin}}"}, want: "prod.json; run `juju login`"},
	} {
		t.Run(c.want, func(t *testing.T) {
			twoControllers(t)
			setenv(t, c.env)
			writeStore(t, c.files)
			_, err := Discover(c.in)
			wantError(t, err, Unclassified, c.want)
		})
	}
}

func TestTheStoreMattersOnlyForWhatIsMissing(t *testing.T) {
	store := mock.ClearEnvironment(t)
	_, err := Discover(Input{})
	wantError(t, err, Unclassified, "JUJU_CONTROLLER_ADDRESSES", filepath.Join(store, "controllers.yaml"))

	writeStore(t, map[string]string{"controllers.yaml": "{broken"})
	_, err = Discover(Input{Addresses: "a.test", Username: "eve", Password: "p"})
	must(t, err)
}

func TestExplicitIgnoresTheEnvironmentAndTheStore(t *testing.T) {
	twoControllers(t)
	setenv(t, "JUJU_CONTROLLER_ADDRESSES=a.test JUJU_PASSWORD=p")
	_, err := Explicit(Input{Username: "eve", Password: "p"}, "offering_controllers")
	wantError(t, err, Unclassified, "controller_addresses is not set in offering_controllers")
	_, err = Explicit(Input{Addresses: "prod.test", Username: "admin"}, "offering_controllers")
	wantError(t, err, Unclassified, "offering_controllers needs username and password")
}

func snapshot(t *testing.T, dir string) map[string]time.Time {
	modified := map[string]time.Time{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			modified[path] = info.ModTime()
		}
		return err
	}))
	return modified
}

func TestAStoreFromWindowsIsReadAndNeverWritten(t *testing.T) {
	server := newServer(t)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	writeStore(t, map[string]string{
		"controllers.yaml": windows(controllersYAML("prod", entryYAML("prod", server.Address, server.CACert))),
		"accounts.yaml":    windows(accountsYAML),
	})
	before := snapshot(t, os.Getenv("JUJU_DATA"))
	must(t, poolFor(t, Input{}).Controller().Read(testContext(t), status))
	if diff := cmp.Diff(before, snapshot(t, os.Getenv("JUJU_DATA"))); diff != "" {
		t.Error(diff)
	}
}

// jujuLogin leaves a store as `juju login` does, with the library that it writes cookies with.
func jujuLogin(t *testing.T, server *mock.Server) *macaroon.Macaroon {
	writeStore(t, map[string]string{
		"controllers.yaml": controllersYAML("prod", entryYAML("prod", server.Address, server.CACert)),
		"accounts.yaml":    "controllers: {prod: {user: admin}}",
	})
	m, err := macaroon.New([]byte("key"), []byte("the-login"), "juju", macaroon.V2)
	must(t, err)
	cookie, err := httpbakery.NewCookie(nil, macaroon.Slice{m})
	must(t, err)
	cookie.Path, cookie.Expires = "/", time.Now().Add(time.Hour)
	dir := filepath.Join(os.Getenv("JUJU_DATA"), "cookies")
	must(t, os.Mkdir(dir, 0o700))
	jar, err := cookiejar.New(&cookiejar.Options{Filename: filepath.Join(dir, "prod.json")})
	must(t, err)
	jar.SetCookies(&url.URL{Scheme: "https", Host: mock.ControllerUUID, Path: "/"}, []*http.Cookie{cookie})
	must(t, jar.Save())
	return m
}

func TestCookiesLogInAndUpload(t *testing.T) {
	server := newServer(t)
	jujuLogin(t, server)
	before := snapshot(t, os.Getenv("JUJU_DATA"))
	server.Handle("Admin.Login", loginWith(func(*params.LoginResult) {}))
	serveUploads(server, func(w http.ResponseWriter, req *http.Request) {
		if user, _, _ := req.BasicAuth(); user != "user-admin" || len(httpbakery.RequestMacaroons(req)) != 1 {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	must(t, poolFor(t, Input{}).Model(modelUUID).Upload(testContext(t), uploadOf("content"), nil))

	var login params.LoginRequest
	must(t, json.Unmarshal(server.Calls("Admin.Login")[0].Params, &login))
	if login.AuthTag != "user-admin" || len(login.Macaroons) != 1 || string(login.Macaroons[0][0].Id()) != "the-login" {
		t.Errorf("logged in with %+v", login)
	}
	if diff := cmp.Diff(before, snapshot(t, os.Getenv("JUJU_DATA"))); diff != "" {
		t.Error(diff)
	}
}

func TestExpiredCookiesAskForANewLogin(t *testing.T) {
	server := newServer(t)
	m := jujuLogin(t, server)
	server.Handle("Admin.Login", func(mock.Call) (any, error) { return params.LoginResult{DischargeRequired: m}, nil })
	wantError(t, poolFor(t, Input{}).Controller().Read(testContext(t), status), Denied, "expired", "prod.json", "run `juju login`")
}

func TestAStoredJAASTokenLogsIn(t *testing.T) {
	server := newServer(t)
	writeStore(t, map[string]string{
		"controllers.yaml": controllersYAML("jaas", entryYAML("jaas", server.Address, server.CACert)),
		"accounts.yaml":    "controllers: {jaas: {user: bob@example.com, access-token: the-token}}",
	})
	server.Handle("Admin.LoginWithSessionToken", loginWith(func(*params.LoginResult) {}))
	must(t, poolFor(t, Input{}).Controller().Read(testContext(t), status))
	if call := server.Calls("Admin.LoginWithSessionToken")[0]; call.Version != 4 || string(call.Params) != `{"session-token":"the-token"}` {
		t.Errorf("logged in at version %d with %s", call.Version, call.Params)
	}
}

func TestAStoreThatLacksOnlyTheAccountAsksForAUser(t *testing.T) {
	mock.ClearEnvironment(t)
	dir := t.TempDir()
	t.Setenv("JUJU_DATA", dir)
	must(t, os.WriteFile(filepath.Join(dir, "controllers.yaml"),
		[]byte("controllers: {c: {api-endpoints: [127.0.0.1]}}\ncurrent-controller: c\n"), 0o600))
	_, err := Discover(Input{})
	wantError(t, err, Unclassified, "username is not set", "accounts.yaml")
}
