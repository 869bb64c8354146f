package transport

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/net/http/httpproxy"
)

// HTTPClient returns a client for Charmhub's JSON API. It honours the proxy
// variables, and repeats passing failures until the request's context ends.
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

func isPassingStatus(code int) bool {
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
		fault := passingQueryFault(ctx, resp, err)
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
		return nil, interrupted(req.Context(), started, lastCause(last))
	}
	return nil, Errorf(unclassified, "%v", errors.Unwrap(err)) // the outer client adds the URL again
}

// passingQueryFault returns what went wrong with a query, if another try may go better.
func passingQueryFault(ctx context.Context, resp *http.Response, err error) error {
	if err != nil {
		if again, _ := retryablehttp.DefaultRetryPolicy(ctx, nil, err); again {
			return err
		}
		return nil
	}
	contentType := resp.Header.Get("Content-Type")
	switch {
	case isPassingStatus(resp.StatusCode):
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
