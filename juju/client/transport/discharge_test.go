package transport

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/bakery"
	"github.com/go-macaroon-bakery/macaroon-bakery/v3/bakery/checkers"
	"github.com/go-macaroon-bakery/macaroon-bakery/v3/httpbakery"
	"github.com/juju/juju/rpc/params"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

// externalUser sets up a controller that sends its user to an identity provider. That
// meets each of the first requests with a fault, and judges the others by kindError.
func externalUser(t *testing.T, kindError error, faults ...http.HandlerFunc) (requests *atomic.Int32) {
	key, mux := bakery.MustGenerateKey(), http.NewServeMux()
	httpbakery.NewDischarger(httpbakery.DischargerParams{Key: key, CheckerP: httpbakery.ThirdPartyCaveatCheckerPFunc(
		func(context.Context, httpbakery.ThirdPartyCaveatCheckerParams) ([]checkers.Caveat, error) {
			return nil, kindError
		},
	)}).AddMuxHandlers(mux, "/")
	requests = new(atomic.Int32)
	identity := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if n := int(requests.Add(1)); n <= len(faults) {
			faults[n-1](w, req)
			return
		}
		mux.ServeHTTP(w, req)
	}))
	t.Cleanup(identity.Close)

	keys := bakery.NewThirdPartyStore()
	keys.AddInfo(identity.URL, bakery.ThirdPartyInfo{PublicKey: key.Public, Version: bakery.LatestVersion})
	demand, err := bakery.NewMacaroon([]byte("key"), []byte("the-login"), "juju", bakery.LatestVersion, checkers.New(nil).Namespace())
	must(t, err)
	must(t, demand.AddCaveat(t.Context(), checkers.Caveat{Location: identity.URL, Condition: "is-authenticated-user"},
		bakery.MustGenerateKey(), keys))

	server := newServer(t)
	server.Handle("Admin.Login", func(call mock.Call) (any, error) {
		var login params.LoginRequest
		if err := json.Unmarshal(call.Params, &login); err != nil || len(login.Macaroons) == 0 {
			return params.LoginResult{BakeryDischargeRequired: demand}, err
		}
		return mock.LoginResult(), nil
	})
	writeStore(t, map[string]string{
		"controllers.yaml": controllersYAML("prod", entryYAML("prod", server.Address, server.CACert)),
		"accounts.yaml":    "controllers: {prod: {user: bob@external}}",
	})
	cookies := filepath.Join(os.Getenv("JUJU_DATA"), "cookies")
	must(t, os.Mkdir(cookies, 0o700))
	must(t, os.WriteFile(filepath.Join(cookies, "prod.json"), []byte("[]"), 0o600))
	return requests
}

func TestAnIdentityProvidersOutageIsRetried(t *testing.T) {
	requests := externalUser(t, nil,
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
	)
	must(t, poolFor(t, Input{}).Controller().Read(testContext(t), status))
	if got := requests.Load(); got != 3 {
		t.Errorf("the identity provider got %d requests, want 3", got)
	}
}

func TestAnIdentityProvidersRefusalIsFinal(t *testing.T) {
	requests := externalUser(t, errors.New("the account is closed"))
	wantError(t, poolFor(t, Input{}).Controller().Read(testContext(t), status), Denied, "expired", "the account is closed")
	if got := requests.Load(); got != 1 {
		t.Errorf("the identity provider got %d requests, want 1", got)
	}
}
