package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/bakery"
	"github.com/go-macaroon-bakery/macaroon-bakery/v3/httpbakery"
	"github.com/juju/juju/rpc"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
	"github.com/juju/version/v2"
)

// Login is what the controller says of itself and of the user.
type Login struct {
	User             string // "admin", "bob@external"
	Version          version.Number
	ControllerUUID   string
	ControllerAccess string
	Capabilities     Capabilities
}

// credentials are one of: a JAAS client, a JAAS session token, a password, or cookies.
type credentials struct {
	user, password         string
	clientID, clientSecret string
	sessionToken           string
	jar                    http.CookieJar
	cookieURL              *url.URL
	description            string // who logs in and with what, for errors
	advice                 string // what to do when that is refused
}

// tag is empty for an external user, whom the controller knows by macaroons alone.
func (c credentials) tag() string {
	if c.user == "" || (c.password == "" && !names.NewUserTag(c.user).IsLocal()) {
		return ""
	}
	return names.NewUserTag(c.user).String()
}

// authorize puts the credentials on an HTTP request.
func (c credentials) authorize(req *http.Request) {
	req.Header.Set(params.JujuClientVersion, clientVersion)
	switch {
	case c.clientID != "":
		req.SetBasicAuth(c.clientID, c.clientSecret)
	case c.sessionToken != "":
		req.SetBasicAuth("", c.sessionToken)
	case c.tag() != "":
		req.SetBasicAuth(c.tag(), c.password)
	}
	if c.jar != nil {
		req.Header.Set(httpbakery.BakeryProtocolHeader, fmt.Sprint(bakery.LatestVersion))
		for _, cookie := range c.jar.Cookies(c.cookieURL) {
			req.AddCookie(cookie)
		}
	}
}

// redirect says that another controller serves the model.
type redirect struct{ to *endpoint }

func (r *redirect) Error() string {
	return fmt.Sprintf("redirected more than %d times, last to %s", maxRedirects, r.to.report())
}

func (s *Session) logIn(ctx context.Context, rc *rpcConn) error {
	ctx, cancel := context.WithTimeout(ctx, s.pool.timing.login)
	defer cancel()
	result, err := s.pool.authenticate(ctx, rc)
	if refusal, ok := asRedirect(err); ok {
		err = rc.redirection(ctx, refusal)
	}
	if err == nil {
		return rc.accept(result)
	}
	if ctx.Err() != nil {
		return &networkError{cause: fmt.Errorf("no reply to the login within %s", s.pool.timing.login)}
	}
	return s.loginError(err)
}

// loginError gives a refused login its Kind. In particular, "user not found" becomes Denied, so that it is never taken
// to mean that a resource's object is gone.
func (s *Session) loginError(err error) error {
	c := s.pool.settings.credentials
	_, moved := errors.AsType[*redirect](err)
	if _, again := retryable(err); again || moved {
		return err
	}
	reason := redact(err.Error(), shortestRedactedLogin, c.password, c.clientSecret, c.sessionToken)
	target := "the controller"
	if s.isModel {
		target = "model " + s.uuid
	}
	if s.currentEndpoint() != s.pool.home {
		target += ", which has moved to another controller,"
	}
	switch {
	case s.isModel && isUnknownModel(err):
		return Errorf(ModelGone, "model %s does not exist: %s", s.uuid, reason)
	case Is(err, Denied, NotFound):
		return Errorf(Denied, "cannot log in to %s as %s: %s%s", target, c.description, reason, c.advice)
	case Is(err, NotSupported) && c.clientID != "":
		return Errorf(Denied, "cannot log in to %s as %s: only JAAS takes client_id and client_secret: %s",
			target, c.description, reason)
	}
	return Errorf(Unclassified, "cannot log in to %s as %s: %s", target, c.description, reason)
}

func (p *Pool) authenticate(ctx context.Context, rc *rpcConn) (result params.LoginResult, err error) {
	switch c := p.settings.credentials; {
	case c.clientID != "":
		args := struct {
			ID     string `json:"client-id"`
			Secret string `json:"client-secret"`
		}{c.clientID, c.clientSecret}
		err = rc.call(ctx, request{Facade: "Admin", Version: 4, Method: "LoginWithClientCredentials", Params: args}, &result)
	case c.sessionToken != "":
		args := struct {
			Token string `json:"session-token"`
		}{c.sessionToken}
		err = rc.call(ctx, request{Facade: "Admin", Version: 4, Method: "LoginWithSessionToken", Params: args}, &result)
	default:
		return p.authenticateUser(ctx, rc)
	}
	return result, err
}

func (p *Pool) authenticateUser(ctx context.Context, rc *rpcConn) (params.LoginResult, error) {
	c := p.settings.credentials
	for discharged := false; ; discharged = true {
		args := params.LoginRequest{
			AuthTag:       c.tag(),
			Credentials:   c.password,
			BakeryVersion: bakery.LatestVersion,
			CLIArgs:       "terraform-provider-juju",
			ClientVersion: clientVersion,
		}
		if c.jar != nil {
			args.Macaroons = httpbakery.MacaroonsForURL(c.jar, c.cookieURL)
		}
		var result params.LoginResult
		err := rc.call(ctx, request{Facade: "Admin", Version: 3, Method: "Login", Params: args}, &result)
		needsDischarge := result.DischargeRequired != nil || result.BakeryDischargeRequired != nil
		if err != nil || !needsDischarge {
			return result, err
		}
		// A local user could only discharge with a password. An identity provider may still know its cookie.
		if discharged || c.jar == nil || c.tag() != "" || result.BakeryDischargeRequired == nil {
			return result, Errorf(Denied, "the login has expired")
		}
		if err := p.renewLogin(ctx, result.BakeryDischargeRequired); err != nil {
			return result, err
		}
	}
}

// redirection finds the controller that a login is redirected to. After a migration the error names it; JAAS has to be
// asked.
func (rc *rpcConn) redirection(ctx context.Context, refusal *rpc.RequestError) error {
	var info params.RedirectErrorInfo
	if refusal.UnmarshalInfo(&info) != nil || len(info.Servers) == 0 {
		var asked params.RedirectInfoResult
		if err := rc.call(ctx, request{Facade: "Admin", Version: 3, Method: "RedirectInfo"}, &asked); err != nil {
			return err
		}
		info.Servers, info.CACert = asked.Servers, asked.CACert
	}
	origin := "the redirect by " + rc.route.address.String()
	addresses := rc.usable(info.Servers)
	if len(addresses) == 0 {
		return Errorf(Unclassified, "%s names no usable address", origin)
	}
	t, err := parseTrust(value{text: info.CACert, origin: origin})
	if err != nil {
		return err
	}
	return &redirect{newEndpoint(addresses, origin, t)}
}

// usable leaves out the addresses that only mean something on the controller's own machine or link.
func (rc *rpcConn) usable(servers [][]params.HostPort) []address {
	isLoopback := func(host string) bool {
		ip, err := netip.ParseAddr(host)
		return host == "localhost" || err == nil && ip.IsLoopback()
	}
	var addresses []address
	for _, hp := range slices.Concat(servers...) {
		ip, _ := netip.ParseAddr(hp.Value)
		foreignLoopback := isLoopback(hp.Value) && !isLoopback(rc.route.address.host())
		if ip.IsLinkLocalUnicast() || ip.IsUnspecified() || foreignLoopback {
			continue
		}
		if a := (address{hostPort: net.JoinHostPort(hp.Value, strconv.Itoa(hp.Port))}); !slices.Contains(addresses, a) {
			addresses = append(addresses, a)
		}
	}
	return addresses
}

// accept keeps what a successful login said.
func (rc *rpcConn) accept(result params.LoginResult) error {
	number, err := version.Parse(result.ServerVersion)
	if err != nil {
		return Errorf(Unclassified, "the controller at %s gave the version %q, which is not one of Juju's",
			rc.route.address, result.ServerVersion)
	}
	peer := serverOf(number, result.Facades)
	if err := peer.check(); err != nil {
		return err
	}
	rc.facades = peer.facades
	rc.login = Login{
		User:           rc.pool.settings.credentials.user,
		Version:        number,
		Capabilities:   peer.capabilities(),
		ControllerUUID: strings.TrimPrefix(result.ControllerTag, names.ControllerTagKind+"-"),
	}
	if info := result.UserInfo; info != nil {
		rc.login.ControllerAccess = info.ControllerAccess
		if tag, err := names.ParseUserTag(info.Identity); err == nil {
			rc.login.User = tag.Id()
		}
	}

	if rc.route.address.tunnel == nil {
		rc.endpoint.learn(rc.usable(result.Servers))
	}
	return nil
}
