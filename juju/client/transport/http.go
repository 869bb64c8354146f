package transport

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/net/http/httpproxy"
)

// HTTPClient returns a client for Charmhub's JSON API. It honours the proxy
// variables, and repeats retryable failures until the request's context ends.
func HTTPClient() *http.Client {
	return newHTTPClient(defaultTiming())
}

func newHTTPClient(t timing) *http.Client {
	n := network{proxyFor: httpproxy.FromEnvironment().ProxyFunc()}
	return &http.Client{Transport: &queryTransport{timing: t, base: &http.Transport{
		Proxy:                 n.httpProxy,
		DialContext:           (&net.Dialer{Timeout: t.handshake}).DialContext,
		TLSHandshakeTimeout:   t.handshake,
		ResponseHeaderTimeout: t.stall,
		IdleConnTimeout:       t.keepAlive,
		ForceAttemptHTTP2:     true,
	}}}
}

// newRetryingClient returns a silent client with no limit on its tries.
func newRetryingClient(attempt http.RoundTripper, b backoff) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     attempt,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     math.MaxInt32,
		Backoff:      func(_, _ time.Duration, attempt int, _ *http.Response) time.Duration { return b.delay(attempt) },
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

func isRetryableStatus(code int) bool {
	return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
		code >= http.StatusInternalServerError && code != http.StatusNotImplemented
}

type queryTransport struct {
	timing timing
	base   *http.Transport
}

func (t *queryTransport) CloseIdleConnections() { t.base.CloseIdleConnections() }

func (t *queryTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	started := time.Now()
	if req.Body != nil {
		defer func() { _ = req.Body.Close() }()
	}
	retryable, err := retryablehttp.FromRequest(req.Clone(req.Context()))
	if err != nil {
		return nil, err
	}
	var last error
	client := newRetryingClient(t.base, t.timing.retry)
	client.CheckRetry = func(ctx context.Context, resp *http.Response, err error) (bool, error) {
		fault := retryableQueryError(ctx, resp, err)
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		if fault != nil {
			last = fault
			tflog.Info(ctx, "Retrying a Charmhub query", map[string]any{"host": req.URL.Host, "reason": fault.Error()})
		}
		return fault != nil, nil
	}
	resp, err := client.Do(retryable)
	switch {
	case err == nil:
		return resp, nil
	case req.Context().Err() != nil:
		if resp != nil {
			_ = resp.Body.Close()
		}
		return nil, ContextError(req.Context(), started, LastCause(last))
	}
	return nil, Errorf(Unclassified, "%v", errors.Unwrap(err)) // the outer client adds the URL again
}

// retryableQueryError returns what went wrong with a query, if another try may go better.
func retryableQueryError(ctx context.Context, resp *http.Response, err error) error {
	if err != nil {
		if again, _ := retryablehttp.DefaultRetryPolicy(ctx, nil, err); again {
			return err
		}
		return nil
	}
	contentType := resp.Header.Get("Content-Type")
	switch {
	case isRetryableStatus(resp.StatusCode):
		return &statusError{resp.StatusCode}
	case resp.StatusCode == http.StatusOK && strings.HasPrefix(contentType, "text/html"):
		return errors.New("an HTML page came in place of JSON")
	case strings.HasPrefix(contentType, "application/json"):
		if _, err := bufferBody(resp); err != nil {
			return fmt.Errorf("reading the reply: %w", err)
		}
	}
	return nil
}

// NewJSONTransport returns a transport for ExchangeJSON. A nil proxy leaves the choice to the proxy variables.
func NewJSONTransport(config *tls.Config, proxy *url.URL) *http.Transport {
	limits := defaultTiming()
	base := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: limits.handshake}).DialContext,
		TLSClientConfig:       config.Clone(),
		TLSHandshakeTimeout:   limits.handshake,
		ResponseHeaderTimeout: limits.stall,
	}
	if proxy != nil {
		base.Proxy = http.ProxyURL(proxy)
	}
	return base
}

// ExchangeJSON makes one request to a JSON API, which errors call server. An error gets its Kind from the HTTP status,
// and is marked for Poll if another try may help. answered is called as soon as a reply of any status arrives.
func ExchangeJSON(base http.RoundTripper, req *http.Request, server string, result any, answered func()) error {
	resp, err := base.RoundTrip(req)
	if isCertificateError(err) {
		return Errorf(Unclassified, "%s at %s: %v", server, req.URL.Host, err)
	} else if err != nil {
		return Busy(Errorf(Unclassified, "%v", err))
	}
	defer func() { _ = resp.Body.Close() }()
	answered()
	content, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return Busy(Errorf(Unclassified, "%v", err))
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		if result != nil && json.Unmarshal(content, result) != nil {
			return fmt.Errorf("%s's answer is not the JSON that was expected", server)
		}
		return nil
	}
	answer := (&statusError{resp.StatusCode}).Error()
	var status struct{ Message string }
	if json.Unmarshal(content, &status) == nil && status.Message != "" {
		answer = fmt.Sprintf("%s: %s", answer, status.Message)
	}
	kinds := map[int]Kind{
		http.StatusNotFound: NotFound, http.StatusConflict: AlreadyExists,
		http.StatusUnauthorized: Denied, http.StatusForbidden: Denied,
	}
	err = Errorf(kinds[resp.StatusCode], "%s answered %s", server, answer)
	if isRetryableStatus(resp.StatusCode) {
		return Busy(err)
	}
	return err
}
