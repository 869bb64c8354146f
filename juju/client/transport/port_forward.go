package transport

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"

	"terraform-provider-juju/juju/client/clientstore"
)

// portForward reaches a controller by port forwarding. It uses the websocket form of the protocol,
// which Juju's proxy role allows, because client-go would weigh on every start of the binary.
type portForward struct {
	config clientstore.KubernetesProxy
	api    *url.URL
	tls    *tls.Config
}

func newPortForward(config clientstore.KubernetesProxy, origin string) (*portForward, error) {
	host := strings.TrimSpace(config.APIHost)
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	api, err := url.Parse(host)
	if err != nil || api.Scheme != "https" || api.Hostname() == "" {
		return nil, fmt.Errorf("proxy-config in %s: api-host is not an HTTPS address", origin)
	}
	if config.Namespace == "" || config.Service == "" || config.RemotePort == "" {
		return nil, fmt.Errorf("proxy-config in %s needs a namespace, a service and a remote-port", origin)
	}
	t, err := parseTrust(value{text: config.CACert, origin: "proxy-config in " + origin})
	if err != nil {
		return nil, err
	}
	config.Token = strings.TrimSpace(config.Token)
	return &portForward{config: config, api: api, tls: &tls.Config{RootCAs: t.roots, MinVersion: tls.VersionTLS12}}, nil
}

func (k *portForward) String() string {
	return fmt.Sprintf("service %s/%s through Kubernetes at %s", k.config.Namespace, k.config.Service, k.api.Host)
}

func (k *portForward) address() address {
	return address{hostPort: net.JoinHostPort(k.config.Service, k.config.RemotePort), tunnel: k}
}

func (k *portForward) url(query url.Values, path ...string) *url.URL {
	u := k.api.JoinPath("api/v1/namespaces", k.config.Namespace).JoinPath(path...)
	u.RawQuery = query.Encode()
	return u
}

func (k *portForward) header() http.Header {
	return http.Header{"Authorization": {"Bearer " + k.config.Token}}
}

func (k *portForward) dial(ctx context.Context, n network) (net.Conn, error) {
	stream, err := k.forward(ctx, n)
	if err != nil {
		// Not wrapped: the cluster's status and certificate are not the controller's.
		return nil, fmt.Errorf("the Kubernetes API: %v", err)
	}
	return stream, nil
}

func (k *portForward) forward(ctx context.Context, n network) (net.Conn, error) {
	pod, err := k.findPod(ctx, n)
	if err != nil {
		return nil, err
	}
	hostPort := k.api.Host
	if k.api.Port() == "" {
		hostPort = net.JoinHostPort(k.api.Hostname(), "443")
	}
	stream, err := n.dial(ctx, "tcp", hostPort)
	if err != nil {
		return nil, err
	}
	target := k.url(url.Values{"ports": {k.config.RemotePort}}, "pods", pod, "portforward")
	target.Scheme = "wss"
	dialer := websocket.Dialer{TLSClientConfig: k.tls, Subprotocols: []string{"v4.channel.k8s.io"}}
	ws, err := upgrade(ctx, stream, target, dialer, k.header())
	if err != nil {
		return nil, fmt.Errorf("forwarding to pod %s: %w", pod, err)
	}
	return &forwardedConn{Conn: stream, ws: ws, skip: [2]int{portPrefix, portPrefix}}, nil
}

// findPod picks one of the service's running pods at random, so that another try may get another.
func (k *portForward) findPod(ctx context.Context, n network) (string, error) {
	client := &http.Client{Transport: &http.Transport{DialContext: n.dial, TLSClientConfig: k.tls.Clone()}}
	defer client.CloseIdleConnections()

	var service struct {
		Spec struct{ Selector map[string]string }
	}
	if err := k.get(ctx, client, k.url(nil, "services", k.config.Service), &service); err != nil {
		return "", fmt.Errorf("reading the service: %w", err)
	}
	var labels []string
	for key, label := range service.Spec.Selector {
		labels = append(labels, key+"="+label)
	}
	var pods struct {
		Items []struct{ Metadata struct{ Name string } }
	}
	query := url.Values{"labelSelector": {strings.Join(labels, ",")}, "fieldSelector": {"status.phase=Running"}}
	if err := k.get(ctx, client, k.url(query, "pods"), &pods); err != nil {
		return "", fmt.Errorf("listing the pods: %w", err)
	}
	if len(pods.Items) == 0 {
		return "", errors.New("the service has no running pod")
	}
	return pods.Items[rand.N(len(pods.Items))].Metadata.Name, nil
}

func (k *portForward) get(ctx context.Context, client *http.Client, target *url.URL, result any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	req.Header = k.header()
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return &statusError{resp.StatusCode}
	}
	return json.NewDecoder(resp.Body).Decode(result)
}

// Each message starts with its channel, and each channel starts with the port's number.
const (
	dataChannel  = 0
	errorChannel = 1
	portPrefix   = 2
)

// forwardedConn is the stream to one forwarded port. Deadlines and Close act on the socket beneath.
type forwardedConn struct {
	net.Conn
	ws     *websocket.Conn
	skip   [2]int // bytes of the port's number still to come on each channel
	unread []byte
}

func (c *forwardedConn) Read(p []byte) (int, error) {
	for len(c.unread) == 0 {
		_, message, err := c.ws.ReadMessage()
		if err != nil {
			return 0, err
		}
		if len(message) == 0 || message[0] > errorChannel {
			continue
		}
		channel, payload := message[0], message[1:]
		skipped := min(c.skip[channel], len(payload))
		c.skip[channel] -= skipped
		if payload = payload[skipped:]; channel == errorChannel && len(payload) > 0 {
			return 0, fmt.Errorf("port forwarding failed: %s", payload)
		}
		c.unread = payload
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *forwardedConn) Write(p []byte) (int, error) {
	if err := c.ws.WriteMessage(websocket.BinaryMessage, append([]byte{dataChannel}, p...)); err != nil {
		return 0, err
	}
	return len(p), nil
}
