package transport

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/bakery"
	"github.com/go-macaroon-bakery/macaroon-bakery/v3/httpbakery"
)

// discharger gets macaroons discharged without ever prompting.
type discharger struct{ *httpbakery.Client }

func (d discharger) CookieJar() http.CookieJar { return d.Jar }

func (p *Pool) discharger() discharger {
	client := httpbakery.NewClient()
	client.Transport = &http.Transport{Proxy: p.network.httpProxy, DisableKeepAlives: true}
	if jar := p.settings.credentials.jar; jar != nil {
		client.Jar = jar
	}
	return discharger{client}
}

// renewLogin asks an external user's identity provider for the cookie that the controller demands.
func (p *Pool) renewLogin(ctx context.Context, demand *bakery.Macaroon) error {
	client := p.discharger()
	way := &outageDetector{RoundTripper: client.Transport}
	client.Transport = way
	err := client.HandleError(ctx, p.settings.credentials.cookieURL, &httpbakery.Error{
		Code: httpbakery.ErrDischargeRequired,
		Info: &httpbakery.ErrorInfo{Macaroon: demand, MacaroonPath: "/"},
	})
	switch {
	case err == nil:
		return nil
	case way.down:
		return &networkError{cause: fmt.Errorf("the identity provider is not available: %v", err)}
	}
	return Errorf(Denied, "the login has expired and was not renewed: %v", err)
}

// outageDetector tells an outage from a refusal, which the bakery's errors do not.
type outageDetector struct {
	http.RoundTripper
	down bool // as of the last request
}

func (w *outageDetector) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := w.RoundTripper.RoundTrip(req)
	if err != nil {
		w.down = !isCertificateError(err)
		return nil, err
	}
	// A discharger gives its own refusals status 500.
	w.down = resp.StatusCode > http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests
	return resp, nil
}
