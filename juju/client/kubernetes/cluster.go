package kubernetes

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// firstAnswerTimeout is how long a Kubernetes API may take to answer for the first time. Its address may simply be wrong.
const firstAnswerTimeout = 30 * time.Second

// Cluster makes plain requests to a Kubernetes API, because client-go would weigh on every start of the binary.
type Cluster struct {
	server        *url.URL
	proxy         *url.URL // if set, it takes the place of the proxy variables
	tls           *tls.Config
	authorization string // the value of that header, if there is one

	timeout  time.Duration // replaces firstAnswerTimeout in tests
	answered atomic.Bool
}

// do sends a request that is safe to repeat. body and result are JSON, and may be nil.
func (c *Cluster) do(ctx context.Context, method, path string, body, result any) error {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	base := transport.NewJSONTransport(c.tls, c.proxy)
	defer base.CloseIdleConnections()
	firstAnswer, cancel := context.WithTimeout(ctx, cmp.Or(c.timeout, firstAnswerTimeout))
	defer cancel()
	var last error
	return transport.Poll(ctx, func() (bool, string, error) {
		attempt := ctx
		if !c.answered.Load() {
			attempt = firstAnswer
		}
		if ctx.Err() == nil && attempt.Err() != nil {
			return false, "", transport.Errorf(transport.Unreachable, "the Kubernetes API at %s did not answer within %s; %s",
				c.server.Host, cmp.Or(c.timeout, firstAnswerTimeout), transport.LastCause(last))
		}
		req, err := http.NewRequestWithContext(attempt, method, c.server.JoinPath(path).String(), bytes.NewReader(payload))
		if err != nil {
			return false, "", err
		}
		req.Header.Set("Content-Type", "application/json")
		if c.authorization != "" {
			req.Header.Set("Authorization", c.authorization)
		}
		last = transport.ExchangeJSON(base, req, "the Kubernetes API", result, func() { c.answered.Store(true) })
		return last == nil, "the Kubernetes API at " + c.server.Host, last
	})
}
