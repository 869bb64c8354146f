package transport

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/juju/juju/rpc/params"
)

// maxReply bounds what is read of an HTTP reply. The controller's are short JSON documents.
const maxReply = 16 << 20

// Upload is a request that sends a charm or a resource to the controller.
type Upload struct {
	Method string
	Root   string // "" for the model's root
	Path   string // under Root, not escaped
	Query  url.Values
	Header http.Header
	Size   int64
	Open   func() (io.ReadCloser, error) // called anew for each attempt
}

// Upload streams u to whichever address answers, until it succeeds, fails for
// good, or ctx ends, and decodes the JSON reply into result. It counts as a write.
func (s *Session) Upload(ctx context.Context, u Upload, result any) error {
	// The host is a placeholder: each attempt goes to the address that the session has then.
	req, err := retryablehttp.NewRequestWithContext(ctx, u.Method, "https://controller", nil)
	if err != nil {
		return err
	}
	attempts := &uploadAttempts{upload: u, op: s.newOperation(ctx, true)}
	client := newRetryingClient(attempts, s.pool.timing.retry)
	client.CheckRetry = func(context.Context, *http.Response, error) (bool, error) { return attempts.last.again, nil }
	resp, err := client.Do(req)
	switch {
	case attempts.last.again, err != nil && attempts.last.err == nil:
		return s.interrupted(ctx, attempts.op.started, attempts.op.last)
	case err != nil:
		return attempts.last.err
	}
	defer func() { _ = resp.Body.Close() }()
	if result == nil {
		return nil
	}
	if err := json.NewDecoder(resp.Body).Decode(result); err != nil {
		return Errorf(Unclassified, "cannot decode the reply to the upload: %v", err)
	}
	return nil
}

// uploadAttempts makes each of retryablehttp's tries an attempt of one operation.
type uploadAttempts struct {
	upload Upload
	op     *operation
	last   outcome
}

func (a *uploadAttempts) RoundTrip(*http.Request) (resp *http.Response, _ error) {
	a.last = a.op.attempt(func(c *Conn) (err error) {
		resp, err = a.upload.send(c)
		c.record("HTTP "+a.upload.Method, err)
		return err
	})
	return resp, a.last.err
}

func (u Upload) send(c *Conn) (*http.Response, error) {
	target := c.rpc.route.address.url("https", cmp.Or(u.Root, c.session.root())+"/"+strings.TrimPrefix(u.Path, "/"))
	target.RawQuery = u.Query.Encode()
	req, err := http.NewRequestWithContext(c.ctx, u.Method, target.String(), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, u.Header)
	if u.Size > 0 {
		if req.Body, err = u.Open(); err != nil {
			return nil, Errorf(Unclassified, "cannot open the upload: %v", err)
		}
		req.ContentLength = u.Size
	}
	return c.rpc.roundTrip(req)
}

// roundTrip sends one authenticated request to the connection's address, and gives up when the connection does.
// The reply is read whole, and one that is not a success is returned as an error.
func (rc *rpcConn) roundTrip(req *http.Request) (*http.Response, error) {
	caller := req.Context()
	ctx, cancel := context.WithCancelCause(caller)
	defer cancel(nil)
	defer context.AfterFunc(rc.alive, func() { cancel(rc.failure()) })()

	req = req.WithContext(ctx)
	body := &watchedBody{ReadCloser: req.Body, size: req.ContentLength, stall: rc.pool.timing.stall}
	if req.Body != nil && req.Body != http.NoBody {
		body.timer = time.AfterFunc(body.stall, func() { cancel(fmt.Errorf("no progress for %s", body.stall)) })
		defer body.timer.Stop()
		req.Body = body
	}
	rc.pool.settings.credentials.authorize(req)

	resp, content, err := rc.exchange(req)
	switch {
	case err == nil && resp.StatusCode < http.StatusMultipleChoices:
		return resp, nil
	case err == nil:
		err = replyError(resp.StatusCode, content)
	case caller.Err() != nil:
		return nil, caller.Err()
	case body.fault.Load() != nil:
		return nil, Errorf(Unclassified, "cannot read the upload: %v", *body.fault.Load())
	default:
		err = &networkError{cause: fmt.Errorf("uploading to %s: %v", rc.route.address, cmp.Or(context.Cause(ctx), err)), sent: true}
	}
	if broken, ok := errors.AsType[*networkError](err); ok {
		rc.endpoint.failed(rc.route.address, broken)
		rc.retire()
	}
	return nil, err
}

func (rc *rpcConn) exchange(req *http.Request) (*http.Response, []byte, error) {
	transport := &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(req.Context(), rc.pool.timing.handshake)
			defer cancel()
			return rc.pool.network.dialAddress(ctx, rc.route.address)
		},
		TLSClientConfig:     rc.route.tls.Clone(),
		TLSHandshakeTimeout: rc.pool.timing.handshake,
		DisableKeepAlives:   true,
	}
	defer transport.CloseIdleConnections()
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	content, err := bufferBody(resp)
	return resp, content, err
}

// bufferBody reads a reply to its end, so that a cut in the middle fails the attempt and not the caller.
func bufferBody(resp *http.Response) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	_ = resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(content))
	return content, err
}

// replyError reads an HTTP error. Juju answers 500 to much that is permanent, so its
// own errors go by the rules, and the status only counts when something else answered.
func replyError(status int, content []byte) error {
	var charms params.CharmsResponse
	if json.Unmarshal(content, &charms) == nil && charms.Error != "" {
		return &params.Error{Message: charms.Error, Code: charms.ErrorCode}
	}
	var nested params.ErrorResult
	if json.Unmarshal(content, &nested) == nil && nested.Error != nil && nested.Error.Message != "" {
		return nested.Error
	}
	var plain params.Error
	if json.Unmarshal(content, &plain) == nil && plain.Message != "" {
		return &plain
	}
	refusal := &statusError{status}
	if isRetryableStatus(status) {
		return &networkError{cause: refusal, sent: true}
	}
	kind := Unclassified
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		kind = Denied
	}
	return Errorf(kind, "the controller answered %v: %.200s", refusal, bytes.TrimSpace(content))
}

// watchedBody tells a fault of the source from one of the network, and keeps a timer from firing while bytes move.
type watchedBody struct {
	io.ReadCloser
	size, read int64
	stall      time.Duration
	timer      *time.Timer
	closed     atomic.Bool
	fault      atomic.Pointer[error]
}

// Close may come in the middle of a Read when the network fails. The source is not to blame for that.
func (b *watchedBody) Close() error {
	b.closed.Store(true)
	return b.ReadCloser.Close()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Stop()
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if err == nil && n > 0 && b.read == b.size {
		// Look past the end before the last bytes go, or the server would accept the start of a longer file.
		var extra int64
		extra, err = io.CopyN(io.Discard, b.ReadCloser, 1)
		b.read += extra
	}
	grew, shrank := b.read > b.size, err == io.EOF && b.read < b.size
	if b.size > 0 && (grew || shrank) {
		n, err = 0, fmt.Errorf("it is no longer %d bytes long", b.size)
	}
	if err == nil {
		b.timer.Reset(b.stall)
	} else if err != io.EOF && !b.closed.Load() {
		b.fault.Store(&err)
	}
	return n, err
}
