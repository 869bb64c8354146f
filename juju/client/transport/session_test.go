package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/version/v2"
	"golang.org/x/sync/errgroup"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

func TestLoginAndFacadeVersions(t *testing.T) {
	server := newServer(t)
	session, ctx := poolFor(t, inputFor(server)).Controller(), testContext(t)
	login, err := session.Login(ctx)
	must(t, err)
	want := Login{
		User: "admin", Version: version.MustParse(mock.Version), ControllerUUID: mock.ControllerUUID,
		ControllerAccess: "superuser",
	}
	if diff := cmp.Diff(want, login, cmpopts.IgnoreFields(Login{}, "Capabilities")); diff != "" {
		t.Error(diff)
	}
	must(t, session.Read(ctx, func(c *Conn) error {
		for facade, want := range map[string]int{"Application": 19, "MachineManager": 0, "Secrets": 0} {
			if got := c.BestFacadeVersion(facade); got != want {
				t.Errorf("version of %s = %d, want %d", facade, got, want)
			}
		}
		return nil
	}))
	ended, cancel := context.WithCancel(ctx)
	cancel()
	must(t, session.Require(ended, DeployFromRepository))
	wantError(t, session.Require(ctx, ShowDirectives), NotSupported, "does not support showing storage directives")
	wantError(t, session.Read(ctx, func(c *Conn) error { return c.Call("Secrets", "ListSecrets", nil, nil) }), NotSupported, "Secrets")
}

func TestOneLoginForEachModelAndFewAtOnce(t *testing.T) {
	server := newServer(t)
	var underWay atomic.Int32
	server.Handle("Admin.Login", func(call mock.Call) (any, error) {
		defer underWay.Add(-1)
		if underWay.Add(1) > maxDials {
			return nil, errors.New("too many logins at once")
		}
		time.Sleep(20 * time.Millisecond)
		return mock.PasswordLogin(call)
	})
	server.Handle("Client.FullStatus", func(call mock.Call) (any, error) { return call.Path + string(call.Params), nil })
	pool, ctx := poolFor(t, inputFor(server)), testContext(t)
	var callers errgroup.Group
	for i := range 100 {
		uuid := fmt.Sprint(modelUUID[:35], i%10)
		callers.Go(func() error {
			var got string
			err := pool.Model(uuid).Read(ctx, func(c *Conn) error { return c.Call("Client", "FullStatus", i, &got) })
			if want := fmt.Sprint("/model/", uuid, "/api", i); err == nil && got != want {
				return fmt.Errorf("got the reply %q, want %q", got, want)
			}
			return err
		})
	}
	must(t, callers.Wait())
	wantCalls(t, server, "Admin.Login", 10)
}

func TestBadAddressesDoNotHoldUpAGoodOne(t *testing.T) {
	server := newServer(t)
	silent, dead, foreign := mock.NewRelay(t, server.Address, mock.Silent), mock.NewRelay(t, server.Address, mock.Dead), mock.NewServer(t)
	pool := poolFor(t, inputFor(server, silent.Address, dead.Address, foreign.Address, server.Address))
	must(t, pool.Controller().Read(testContext(t), status))
	if first := pool.home.order()[0].String(); first != server.Address {
		t.Errorf("%s would be tried first next time, want the winner %s", first, server.Address)
	}
	wantCalls(t, foreign, "Admin.Login", 0)
}

func TestAnAddressThatComesBackDoesNotWaitForASilentOne(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		silent, late := mock.NewRelay(t, server.Address, mock.Silent), mock.NewRelay(t, server.Address, mock.Dead)
		time.AfterFunc(100*time.Millisecond, func() { late.Set(mock.Up) })
		must(t, poolFor(t, inputFor(server, silent.Address, late.Address)).Controller().Read(testContext(t), status))
	})
}

func TestASilentConnectionMovesToALearnedAddress(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		relay := mock.NewRelay(t, server.Address, mock.Up)
		server.Handle("Admin.Login", loginWith(func(r *params.LoginResult) { r.Servers = hostPorts(server.Address) }))
		pool := poolFor(t, inputFor(server, relay.Address))
		pool.timing.silence = time.Second
		must(t, pool.Controller().Read(testContext(t), status))
		relay.Set(mock.Silent)
		must(t, pool.Controller().Read(testContext(t), status))
		wantCalls(t, server, "Client.FullStatus", 2)
	})
}

func TestAddressesOfTheControllersOwnMachineAreNotLearned(t *testing.T) {
	rc := &rpcConn{socket: &socket{route: route{address: address{hostPort: "controller.test:17070"}}}}
	got := joinAddresses(rc.usable(hostPorts("127.0.0.1:1", "[::1]:1", "[fe80::1]:1", "192.0.2.1:1", "[2001:db8::1]:1", "192.0.2.1:1")))
	if want := "192.0.2.1:1, [2001:db8::1]:1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASlowCallIsNotSilence(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		server.Handle("Client.FullStatus", func(mock.Call) (any, error) {
			time.Sleep(2 * time.Second)
			return "ok", nil
		})
		pool := poolFor(t, inputFor(server))
		pool.timing.silence, pool.timing.keepAlive = time.Second, 200*time.Millisecond
		must(t, pool.Controller().Read(testContext(t), status))
		wantCalls(t, server, "Client.FullStatus", 1)
		if len(server.Calls("Pinger.Ping")) == 0 {
			t.Error("no Pinger call kept the connection alive")
		}
	})
}

func TestUnreachableNamesEachAddressAndIsNotWaitedOutTwice(t *testing.T) {
	server := newServer(t)
	silent, dead := mock.NewRelay(t, server.Address, mock.Silent), mock.NewRelay(t, server.Address, mock.Dead)
	in := inputFor(server, silent.Address, dead.Address)
	in.ConnectionTimeout = "1h"
	pool := poolFor(t, in)
	pool.timing.recheck = 200 * time.Millisecond
	pool.home.firstTry = time.Now().Add(300*time.Millisecond - time.Hour)
	for _, session := range []*Session{pool.Controller(), pool.Model(modelUUID)} {
		wantError(t, session.Read(testContext(t), status), Unreachable, "within 1h", silent.Address+" (no answer", dead.Address,
			"the provider block")
	}
	dead.Set(mock.Up)
	pool.timing.recheck = time.Hour
	must(t, pool.Controller().Read(testContext(t), status))
}

func TestOnlyTheCallersDeadlineEndsAnOutage(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		var failing atomic.Bool
		failing.Store(true)
		server.HandleHTTP(func(w http.ResponseWriter, _ *http.Request) bool {
			if !failing.Load() {
				return false
			}
			w.WriteHeader(http.StatusInternalServerError)
			return true
		})
		in := inputFor(server)
		in.ConnectionTimeout = "50ms"
		session := poolFor(t, in).Controller()
		err := session.Read(contextFor(t, time.Second), status)
		wantError(t, err, Interrupted, "timed out after ", server.Address+" (HTTP 500")
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Error("the error does not wrap the context's")
		}
		failing.Store(false)
		must(t, session.Read(testContext(t), status))
	})
}

func TestAShortDeadlineBreaksNothingShared(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		loginGate, callGate := make(chan struct{}), make(chan struct{})
		server.Handle("Admin.Login", func(call mock.Call) (any, error) { <-loginGate; return mock.PasswordLogin(call) })
		session := poolFor(t, inputFor(server)).Controller()
		wantError(t, session.Read(contextFor(t, 100*time.Millisecond), status), Interrupted)
		close(loginGate)

		ctx, cancel := context.WithCancel(testContext(t))
		server.Handle("Application.Get", func(mock.Call) (any, error) { cancel(); <-callGate; return "late", nil })
		var result string
		wantError(t, session.Read(ctx, func(c *Conn) error {
			return c.Call("Application", "Get", nil, &result)
		}), Interrupted, "interrupted after")
		close(callGate)

		must(t, session.Read(testContext(t), status))
		wantCalls(t, server, "Admin.Login", 1)
		if result != "" {
			t.Errorf("the abandoned call wrote %q", result)
		}
	})
}

func TestCloseEndsDialsAndLaterOperations(t *testing.T) {
	server := newServer(t)
	pool := poolFor(t, inputFor(server, mock.NewRelay(t, server.Address, mock.Silent).Address))
	time.AfterFunc(50*time.Millisecond, pool.Close)
	for range 2 {
		wantError(t, pool.Controller().Read(testContext(t), status), Interrupted, "has been closed")
	}
}

func TestWrongPasswordFailsAtOnce(t *testing.T) {
	server := newServer(t)
	in := inputFor(server)
	in.Username, in.Password = "bob", ""
	t.Setenv("JUJU_PASSWORD", mock.Password)
	wantError(t, poolFor(t, in).Controller().Read(testContext(t), status), Denied,
		`"bob"`, "username from the provider block", "password from JUJU_PASSWORD", "invalid entity name or password")
	wantCalls(t, server, "Admin.Login", 1)
}

func TestWrongCertificateFailsAtOnce(t *testing.T) {
	server := newServer(t)
	silent := mock.NewRelay(t, server.Address, mock.Silent)
	_, otherCA := mock.NewCertificate(t, "juju-apiserver")
	for ca, want := range map[string]string{otherCA: "ca_certificate from the provider block", "": "no ca_certificate is set"} {
		in := inputFor(server, silent.Address, server.Address)
		in.CACertificate = ca
		pool := poolFor(t, in)
		pool.timing.grace = 10 * time.Millisecond
		wantError(t, pool.Controller().Read(testContext(t), status), Unclassified, want, server.Address, "x509")
	}
	wantCalls(t, server, "Admin.Login", 0)
}

func TestLoginRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		login mock.Handler
		kind  Kind
		text  string
	}{
		"unknown model": {always(coded("model not found", `unknown model: "`+modelUUID+`"`)), ModelGone, modelUUID},
		"removed model": {always(coded("not found", "model "+modelUUID+" has been removed")), ModelGone, modelUUID},
		"unknown user":  {always(coded("not found", `user "admin" not found`)), Denied, "cannot log in"},
		"echo":          {always(errors.New("bad login " + mock.Password)), Unclassified, "bad login (hidden)"},
		"Juju 5": {
			loginWith(func(r *params.LoginResult) { r.ServerVersion = "5.0-beta7" }), NotSupported,
			"Juju 5.0-beta7 is not supported",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			server.Handle("Admin.Login", c.login)
			wantError(t, poolFor(t, inputFor(server)).Model(modelUUID).Read(testContext(t), status), c.kind, c.text)
			wantCalls(t, server, "Admin.Login", 1)
		})
	}
}

func TestAMalformedUUIDIsNoModel(t *testing.T) {
	server := newServer(t)
	for _, uuid := range []string{"", "prod", "../api"} {
		wantError(t, poolFor(t, inputFor(server)).Model(uuid).Read(testContext(t), status), ModelGone)
	}
	wantCalls(t, server, "Admin.Login", 0)
}

func TestOnlyALoginProvesAModelGone(t *testing.T) {
	missing, denied := coded("not found", `model "`+modelUUID+`" not found`), coded("unauthorized access", "permission denied")
	unknown := coded("model not found", "unknown model")
	for name, c := range map[string]struct {
		call, secondLogin error
		want              Kind
	}{
		"removed":             {missing, unknown, ModelGone},
		"removed with access": {denied, unknown, ModelGone},
		"records deleted":     {coded("not found", `model "`+modelUUID+`": settings not found`), unknown, ModelGone},
		"records missing":     {coded("not found", "status not found"), unknown, ModelGone},
		"another model":       {missing, nil, NotFound},
		"only denied":         {denied, nil, Denied},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			server.Handle("Admin.Login", scriptThen(mock.PasswordLogin, nil, c.secondLogin))
			server.Handle("Client.FullStatus", always(c.call))
			wantError(t, poolFor(t, inputFor(server)).Model(modelUUID).Read(testContext(t), status), c.want)
			wantCalls(t, server, "Admin.Login", 2)
		})
	}
}

func TestAStatusThatRacesARemovalIsReadAgain(t *testing.T) {
	server := newServer(t)
	server.Handle("Client.FullStatus", script(coded("not found", `application "other" not found`)))
	must(t, poolFor(t, inputFor(server)).Model(modelUUID).Read(testContext(t), status))
	wantCalls(t, server, "Admin.Login", 1)
}

func TestAnUpgradeReconnectsWithoutCuttingOtherCalls(t *testing.T) {
	server := newServer(t)
	started, finish := make(chan struct{}, 2), make(chan struct{})
	server.Handle("Admin.Login", scriptThen(mock.PasswordLogin, nil, errors.New("login failed - maintenance in progress")))
	server.Handle("Client.FullStatus", func(mock.Call) (any, error) { started <- struct{}{}; <-finish; return "ok", nil })
	server.Handle("Application.AddUnits", script(coded("upgrade in progress", "upgrade in progress")))
	session, ctx := poolFor(t, inputFor(server)).Model(modelUUID), testContext(t)
	var slow errgroup.Group
	slow.Go(func() error { return session.Read(ctx, status) })
	<-started
	err := session.WriteOnce(ctx, addUnits, func(*Conn) (bool, error) { return false, errors.New("a refused call needs no check") })
	close(finish)
	must(t, errors.Join(err, slow.Wait()))
	wantCalls(t, server, "Admin.Login", 3)
	wantCalls(t, server, "Client.FullStatus", 1)
}

func redirectTo(server *mock.Server) error {
	info := params.RedirectErrorInfo{Servers: hostPorts(server.Address), CACert: server.CACert}
	return &params.Error{Code: params.CodeRedirect, Message: "redirection required", Info: info.AsMap()}
}

func TestAMigratedModelIsFollowed(t *testing.T) {
	source, target := newServer(t), newServer(t)
	source.Handle("Client.FullStatus", always(errors.New("model migration in progress")))
	source.Handle("Admin.Login", scriptThen(mock.PasswordLogin, nil, nil, redirectTo(target)))
	pool := poolFor(t, inputFor(source))
	must(t, pool.Model(modelUUID).Read(testContext(t), status))
	wantCalls(t, target, "Client.FullStatus", 1)

	_, err := pool.Controller().Login(testContext(t))
	must(t, err)
	if pool.Controller().currentEndpoint().trust.pem != source.CACert {
		t.Error("the controller's session moved with the model")
	}
}

func TestAJAASRedirectIsFollowed(t *testing.T) {
	jaas, target := newServer(t), newServer(t)
	jaas.Handle("Admin.Login", always(coded(params.CodeRedirect, "redirection required")))
	jaas.Handle("Admin.RedirectInfo", func(mock.Call) (any, error) {
		return params.RedirectInfoResult{Servers: hostPorts(target.Address), CACert: target.CACert}, nil
	})
	must(t, poolFor(t, inputFor(jaas)).Model(modelUUID).Read(testContext(t), status))
	wantCalls(t, target, "Client.FullStatus", 1)
}

func TestARedirectLoopEnds(t *testing.T) {
	server := newServer(t)
	server.Handle("Admin.Login", always(redirectTo(server)))
	wantError(t, poolFor(t, inputFor(server)).Model(modelUUID).Read(testContext(t), status), Unclassified, "redirected more than 3 times")
}

func TestJAASClientCredentialsOnTheWire(t *testing.T) {
	server := newServer(t)
	in := Input{
		Addresses: "wss://" + server.Address + "/jimm/", ClientID: "robot",
		ClientSecret: mock.Password, CACertificate: server.CACert,
	}
	wantError(t, poolFor(t, in).Controller().Read(testContext(t), status), Denied, "only JAAS")

	server.Handle("Admin.LoginWithClientCredentials",
		loginWith(func(r *params.LoginResult) { r.UserInfo.Identity = "user-robot@serviceaccount" }))
	login, err := poolFor(t, in).Model(modelUUID).Login(testContext(t))
	must(t, err)
	if login.User != "robot@serviceaccount" {
		t.Errorf("user = %q", login.User)
	}
	want := mock.Call{
		ID: 1, Path: "/jimm/model/" + modelUUID + "/api", Facade: "Admin", Version: 4, Method: "LoginWithClientCredentials",
		Params: json.RawMessage(`{"client-id":"robot","client-secret":"` + mock.Password + `"}`),
	}
	if diff := cmp.Diff(want, server.Calls("Admin.LoginWithClientCredentials")[1]); diff != "" {
		t.Error(diff)
	}
}
