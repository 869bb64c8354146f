package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// clusterPatience is how long one request to a Kubernetes API is repeated. Its address may simply be wrong.
const clusterPatience = 30 * time.Second

// Cluster makes plain requests to a Kubernetes API, because client-go would weigh on every start of the binary.
type Cluster struct {
	Server *url.URL
	// Proxy takes the place of the proxy variables, if it is set.
	Proxy *url.URL
	TLS   *tls.Config
	// Authorization is the value of that header, if there is one.
	Authorization string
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
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.TLS.Clone()}
	if c.Proxy != nil {
		base.Proxy = http.ProxyURL(c.Proxy)
	}
	defer base.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(ctx, clusterPatience)
	defer cancel()
	return Poll(ctx, func() (bool, string, error) {
		req, err := http.NewRequestWithContext(ctx, method, c.Server.JoinPath(path).String(), bytes.NewReader(payload))
		if err != nil {
			return false, "", err
		}
		req.Header.Set("Content-Type", "application/json")
		if c.Authorization != "" {
			req.Header.Set("Authorization", c.Authorization)
		}
		err = clusterAnswer(base, req, result)
		return err == nil, "the Kubernetes API at " + c.Server.Host, err
	})
}

func clusterAnswer(base http.RoundTripper, req *http.Request, result any) error {
	resp, err := base.RoundTrip(req)
	if isCertificateError(err) {
		return Errorf(unclassified, "the Kubernetes API at %s: %v", req.URL.Host, err)
	} else if err != nil {
		return Busy(Errorf(unclassified, "%v", err))
	}
	defer func() { _ = resp.Body.Close() }()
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
