package acctest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func expectConnectedStack(t *testing.T, tf *harness.Test) {
	t.Helper()
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"db", "web"})
	// Units are counted, not named: Juju skips a number when two deployments contend.
	harness.Equal(t, []int{len(tf.Juju.Units(tf.Model, "db")), len(tf.Juju.Units(tf.Model, "web"))}, []int{1, 1})
	harness.Equal(t, tf.Front.Counts().Calls["Application.DestroyApplication"], 0)
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	harness.Equal(t, len(tf.Juju.Offers(tf.Model)), 1)
}

// connectionProbe can be applied only by logging in.
const connectionProbe = `
data "juju_model" "this" { name = local.model }
output "uuid" { value = data.juju_model.this.uuid }
`

func expectToConnect(t *testing.T, tf *harness.Test, providerBlock string) *harness.Result {
	t.Helper()
	tf.Must(os.RemoveAll(tf.Workspace.Path("terraform.tfstate")))
	result := tf.ApplyOnly(providerBlock + connectionProbe)
	harness.Equal(t, tf.Output("uuid"), tf.Juju.UUID(tf.Model))
	return result
}

func addressesLoggedInAt(proxy *faultproxy.Proxy) (addresses []string) {
	for _, login := range proxy.Logins() {
		if !slices.Contains(addresses, login.Address) {
			addresses = append(addresses, login.Address)
		}
	}
	return addresses
}

func TestConnection_oneOfTwoAddressesIsSilent(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	two := tf.Front.Addresses()[:2]
	tf.Must(tf.Front.Advertise(two...))
	tf.Setenv("JUJU_CONTROLLER_ADDRESSES", strings.Join(two, ","))
	tf.Front.Address(0).SetMode(faultproxy.Silent)

	tf.ApplyOnly(connectedStack).ExpectNoWarnings()
	expectConnectedStack(t, tf)
	tf.Front.ResetCounts()
	tf.ExpectEmptyPlan()
	harness.Equal(t, tf.Front.Counts().Logins, map[string]int{faultproxy.Controller: 1, tf.Juju.UUID(tf.Model): 1})
	tf.Destroy()
	harness.Equal(t, addressesLoggedInAt(tf.Front), two[1:])
}

func TestConnection_failsOverInMidApply(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	// The provider is told of one address, and must learn the others at login.
	tf.Setenv("JUJU_CONTROLLER_ADDRESSES", tf.Front.Addresses()[0])
	first, second, third := tf.Front.Address(0), tf.Front.Address(1), tf.Front.Address(2)
	second.SetMode(faultproxy.Refusing)
	third.SetMode(faultproxy.Refusing)
	tf.Front.Inject(faultproxy.Rule{Call: "Application.AddRelation", Before: func() {
		first.SetMode(faultproxy.Silent)
		second.SetMode(faultproxy.Up)
	}})
	tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.Offer", Fault: faultproxy.Drop(), Before: func() {
		second.SetMode(faultproxy.Refusing)
		second.Cut()
		third.SetMode(faultproxy.Up)
	}})

	tf.ApplyOnly(connectedStack).ExpectNoWarnings()
	harness.Equal(t, addressesLoggedInAt(tf.Front), tf.Front.Addresses())
	expectConnectedStack(t, tf)
	tf.Front.SetMode(faultproxy.Up)
	tf.ExpectEmptyPlan()
}

func TestConnection_anUnreachableControllerIsNotGone(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.ApplyOnly(connectedStack)
	before := tf.State().Resources

	tf.Setenv("JUJU_CONNECTION_TIMEOUT", "1")
	tf.Front.SetMode(faultproxy.Silent)
	tf.Front.Address(0).SetMode(faultproxy.Refusing)
	causes := append([]string{"did not answer within 1s", "JUJU_CONTROLLER_ADDRESSES", "refused", "no answer"}, tf.Front.Addresses()...)
	tf.ApplyFails(connectedStack, causes...)
	tf.Run("destroy", "-auto-approve", "-refresh=false").ExpectError(causes...)
	harness.Equal(t, tf.State().Resources, before)

	tf.Unsetenv("JUJU_CONNECTION_TIMEOUT")
	tf.Front.SetMode(faultproxy.Up)
	// While an apply is still planning, Terraform does not tell providers to stop.
	// Only an application's read makes this call; the model's read already starts on the status.
	down := outageAt(tf, "Application.Get", faultproxy.Refusing)
	tf.StartApply(connectedStack).Await(down).Interrupt().Wait().ExpectError("Cannot read application", "Interrupted after")
	harness.Equal(t, tf.State().Managed(), slices.Sorted(maps.Keys(before)))

	tf.Front.SetMode(faultproxy.Up)
	tf.ExpectEmptyPlan()
	expectConnectedStack(t, tf)
}

func TestConnection_clientStore(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	home := tf.UseClientStore()
	expectToConnect(t, tf, `provider "juju" {}`)

	// The same store as an editor on Windows saves it, with no current controller, in another folder.
	moved, files := t.TempDir(), map[string][]byte{}
	for _, name := range []string{"controllers.yaml", "accounts.yaml"} {
		content, err := os.ReadFile(filepath.Join(home, name))
		tf.Must(err)
		text := strings.NewReplacer("current-controller: "+harness.StoredController, "", "\n", "\r\n").Replace(string(content))
		files[name] = []byte("\ufeff" + text)
		tf.Must(os.WriteFile(filepath.Join(moved, name), files[name], 0o600))
	}
	tf.Must(os.RemoveAll(home))
	tf.PlanFails(connectionProbe, "controller_addresses is not set", "JUJU_CONTROLLER_ADDRESSES", home)

	tf.Setenv("JUJU_DATA", moved)
	tf.Setenv("JUJU_MODEL", harness.StoredController+":admin/other")
	expectToConnect(t, tf, "")
	tf.Unsetenv("JUJU_MODEL")
	tf.Setenv("JUJU_CONTROLLER", "absent")
	expectToConnect(t, tf, fmt.Sprintf(`provider "juju" { controller = %q }`, harness.StoredController))

	entries, err := os.ReadDir(moved)
	tf.Must(err)
	for _, entry := range harness.NotEmpty(t, entries) {
		content, err := os.ReadFile(filepath.Join(moved, entry.Name()))
		if want, ours := files[entry.Name()]; err != nil || !ours || !bytes.Equal(content, want) {
			t.Errorf("the provider wrote %s in the client store", entry.Name())
		}
	}
}

func TestConnection_settingsAsPeopleTypeThem(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	tf.ForgetController()
	tf.Setenv("JUJU_PASSWORD", "overridden by the block")
	block := func(certificate string) string {
		return fmt.Sprintf(`provider "juju" {
			  controller_addresses = " wss://%s/ , %s ,"
			  username             = " %s "
			  password             = %q
			  ca_certificate       = %q
			}`, tf.Account.Addresses[0], tf.Account.Addresses[1], tf.Account.Username, tf.Account.Password+"\r\n", certificate)
	}
	expectToConnect(t, tf, block("\r\n    "+strings.ReplaceAll(tf.Account.CACert, "\n", "\r\n    ")))
	tf.PlanFails(block("./ca.pem")+connectionProbe, "ca_certificate from the provider block", "not a path")
}

func TestConnection_refusalsAreFinalAndKeepSecrets(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.Setenv("TF_LOG", "TRACE")
	// Were any of these retried, the command would outlast the harness's time limit.
	tf.Setenv("JUJU_CONNECTION_TIMEOUT", "1h")

	const wrong = "not-the-right-password"
	tf.Setenv("JUJU_PASSWORD", wrong)
	tf.PlanFails(connectionProbe, "cannot log in", "password from JUJU_PASSWORD", "invalid entity name or password").ExpectHidden(wrong)
	harness.Equal(t, tf.Front.Counts().TotalLogins(), 1)
	tf.Setenv("JUJU_PASSWORD", tf.Account.Password)

	stranger, err := faultproxy.Start(faultproxy.Config{Upstream: tf.Front.Addresses()[0], UpstreamCA: tf.Front.CACert()})
	tf.Must(err)
	defer stranger.Close()
	tf.Front.ResetCounts()
	tf.Setenv("JUJU_CA_CERT", stranger.CACert())
	tf.PlanFails(connectionProbe, "verify the controller's certificate", "ca_certificate from JUJU_CA_CERT").ExpectHidden(tf.Account.Password)
	harness.Equal(t, tf.Front.Counts().TotalLogins(), 0)
	tf.Setenv("JUJU_CA_CERT", tf.Account.CACert)

	tf.Front.Pose(faultproxy.Persona{ServerVersion: "5.0.0"})
	tf.ApplyFails(harness.AnyModel, "Juju 5.0.0 is not supported", "2.9, 3 and 4").ExpectHidden(tf.Account.Password)
	harness.Equal(t, tf.Front.Counts().TotalCalls(), 0)
}

func TestConnection_noPasswordInATraceLog(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.Setenv("TF_LOG", "TRACE")
	tf.Unsetenv("JUJU_PASSWORD")
	tf.Front.Inject(faultproxy.Rule{Call: "Admin.Login", Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*", Fault: faultproxy.LoseReply()})
	result := tf.ApplyOnly(fmt.Sprintf(`provider "juju" { password = %q }`, tf.Account.Password) + connectedStack)
	result.ExpectHidden(tf.Account.Password)
	for _, line := range []string{"Connecting to Juju again", "Logged in to Juju", "Retrying a Juju call"} {
		if !strings.Contains(result.Log, line) {
			t.Errorf("the log lacks %q, so it may not be the provider's whole log", line)
		}
	}
}

func TestConnection_jaasClientCredentials(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	const id, secret = "robot@serviceaccount", "the-clients-own-secret"
	tf.Setenv("TF_LOG", "TRACE")
	plan := fmt.Sprintf(`provider "juju" {
		  client_id     = %q
		  client_secret = %q
		}`, id, secret) + harness.AnyModel
	tf.ApplyFails(plan, "only JAAS takes client_id and client_secret").ExpectHidden(secret)

	// The proxy plays JAAS, which logs in to the controller for its client.
	asUser, err := json.Marshal(map[string]string{"auth-tag": "user-" + tf.Account.Username, "credentials": tf.Account.Password, "client-version": "3.0.0"})
	tf.Must(err)
	tf.Front.Inject(faultproxy.Rule{Call: "Admin.LoginWithClientCredentials", Times: faultproxy.Always, Fault: faultproxy.Substitute("Login", 3, string(asUser))})
	tf.Apply(plan).ExpectHidden(secret)
	tf.Juju.ExpectModel(tf.Model)
	for _, login := range harness.NotEmpty(t, tf.Front.Logins()) {
		harness.Equal(t, fmt.Sprint(login.Method, login.Version), "LoginWithClientCredentials4")
		harness.Equal(t, string(login.Params), fmt.Sprintf(`{"client-id":%q,"client-secret":%q}`, id, secret))
	}
}

// startTunnelProxy starts an HTTP proxy that leads only to target, and counts its tunnels.
func startTunnelProxy(t *testing.T, target string) (url string, tunnels *atomic.Int64) {
	tunnels = new(atomic.Int64)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, err := net.Dial("tcp", target)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer func() { _ = server.Close() }()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil || r.Method != http.MethodConnect {
			t.Errorf("the proxy got %s %s: %v", r.Method, r.Host, err)
			return
		}
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(client, server)
			_ = client.Close()
		}()
		_, _ = io.Copy(server, client)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, tunnels
}

func TestConnection_proxyVariables(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	address := tf.Front.Addresses()[0]
	url, tunnels := startTunnelProxy(t, address)
	// Only the proxy knows where this name leads.
	tf.Setenv("JUJU_CONTROLLER_ADDRESSES", "controller.test")
	tf.Setenv("HTTPS_PROXY", url)
	expectToConnect(t, tf, "")
	proxied := tunnels.Load()
	harness.Equal(t, proxied, int64(tf.Front.Counts().Connections))

	// A loopback address never goes through a proxy.
	tf.Setenv("JUJU_CONTROLLER_ADDRESSES", address)
	expectToConnect(t, tf, "")
	harness.Equal(t, tunnels.Load(), proxied)
}

func TestConnection_notNeededToValidateOrForUnknownSettings(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Terraform("1.4"))
	plan := fmt.Sprintf(`
		resource "terraform_data" "controller" { input = %q }
		provider "juju" { controller_addresses = terraform_data.controller.output }`, tf.Front.Addresses()[0]) + connectedStack
	tf.ForgetController()
	tf.Config(plan)
	tf.Run("validate").ExpectSuccess()
	tf.Run("plan").ExpectSuccess().ExpectNoWarnings()
	harness.Equal(t, tf.Front.Counts().Connections, 0)

	tf.Workspace.Setenv(tf.Account.Env()...)
	tf.Apply(plan)
	expectConnectedStack(t, tf)
}

func TestConnection_doctor(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Superuser)
	uuid, user := tf.Juju.AddModel(tf.Model), tf.Juju.AddUser(tf.Name("user"))
	tf.Juju.Grant(tf.Model, user, "write")
	tf.LoginAs(user)
	store := tf.UseClientStore()
	tf.Front.Address(0).SetMode(faultproxy.Refusing)
	doctor := func(wantExit int, variables []string, phrases ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), os.Getenv("PROVIDER_BIN"), "doctor")
		cmd.Env = append(variables, "HOME="+tf.Workspace.Home)
		raw, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			tf.Must(err)
		}
		output := terraform.Normalise(string(raw))
		lacking := slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Contains(output, phrase) })
		if code := cmd.ProcessState.ExitCode(); code != wantExit || len(lacking) > 0 || strings.Contains(output, user.Password) {
			t.Errorf("want the exit code %d, no password and %q; got %d:\n%s", wantExit, lacking, code, raw)
		}
	}
	addresses := tf.Front.Addresses()
	doctor(0, nil, "password (hidden) from "+filepath.Join(store, "accounts.yaml"), addresses[0]+" fails", addresses[1]+" answers in",
		"version "+tf.Juju.Status(tf.Model).Model.Version, "access login", tf.Model+" "+uuid+" write")
	doctor(1, []string{"JUJU_PASSWORD=" + user.Password + "x"}, "password (hidden) from JUJU_PASSWORD", "invalid entity name or password")
}
