package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"
)

// clusterPatience is how long a Kubernetes API may take to answer for the first time. Its address may simply be wrong.
const clusterPatience = 30 * time.Second

// Cluster makes plain requests to a Kubernetes API, because client-go would weigh on every start of the binary.
type Cluster struct {
	Server *url.URL
	// Proxy takes the place of the proxy variables, if it is set.
	Proxy *url.URL
	TLS   *tls.Config
	// Authorization is the value of that header, if there is one.
	Authorization string

	patience time.Duration // if not clusterPatience
	answered atomic.Bool
}

// Do sends a request that is safe to repeat. body and result are JSON, and may be nil.
func (c *Cluster) Do(ctx context.Context, method, path string, body, result any) error {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return err
		}
	}
	limits := defaultTiming()
	base := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: limits.handshake}).DialContext,
		TLSClientConfig:       c.TLS.Clone(),
		TLSHandshakeTimeout:   limits.handshake,
		ResponseHeaderTimeout: limits.stall,
	}
	if c.Proxy != nil {
		base.Proxy = http.ProxyURL(c.Proxy)
	}
	defer base.CloseIdleConnections()
	firstAnswer, cancel := context.WithTimeout(ctx, cmp.Or(c.patience, clusterPatience))
	defer cancel()
	var last error
	return Poll(ctx, func() (bool, string, error) {
		attempt := ctx
		if !c.answered.Load() {
			attempt = firstAnswer
		}
		if ctx.Err() == nil && attempt.Err() != nil {
			return false, "", Errorf(Unreachable, "the Kubernetes API at %s did not answer within %s; %s",
				c.Server.Host, cmp.Or(c.patience, clusterPatience), lastCause(last))
		}
		req, err := http.NewRequestWithContext(attempt, method, c.Server.JoinPath(path).String(), bytes.NewReader(payload))
		if err != nil {
			return false, "", err
		}
		req.Header.Set("Content-Type", "application/json")
		if c.Authorization != "" {
			req.Header.Set("Authorization", c.Authorization)
		}
		last = c.answer(base, req, result)
		return last == nil, "the Kubernetes API at " + c.Server.Host, last
	})
}

func (c *Cluster) answer(base http.RoundTripper, req *http.Request, result any) error {
	resp, err := base.RoundTrip(req)
	if isCertificateError(err) {
		return Errorf(unclassified, "the Kubernetes API at %s: %v", req.URL.Host, err)
	} else if err != nil {
		return Busy(Errorf(unclassified, "%v", err))
	}
	defer func() { _ = resp.Body.Close() }()
	c.answered.Store(true)
	content, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return Busy(Errorf(unclassified, "%v", err))
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		if result != nil && json.Unmarshal(content, result) != nil {
			return errors.New("the Kubernetes API's answer is not the JSON that was expected")
		}
		return nil
	}
	answer := (&statusError{resp.StatusCode}).Error()
	var status struct{ Message string }
	if json.Unmarshal(content, &status) == nil && status.Message != "" {
		answer = fmt.Sprintf("%s: %s", answer, status.Message)
	}
	kinds := map[int]Kind{http.StatusNotFound: NotFound, http.StatusConflict: AlreadyExists, http.StatusUnauthorized: Denied, http.StatusForbidden: Denied}
	err = Errorf(kinds[resp.StatusCode], "the Kubernetes API answered %s", answer)
	if isPassingStatus(resp.StatusCode) {
		return Busy(err)
	}
	return err
}
