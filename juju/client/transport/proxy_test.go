package transport

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

// useProxy sets HTTPS_PROXY to a proxy that alone knows where each name leads.
func useProxy(t *testing.T, password string, names map[string]string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:open")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if names[req.Host] == "" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		server, err := net.Dial("tcp", names[req.Host])
		if err != nil {
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		splice(client, server)
	}))
	t.Cleanup(proxy.Close)
	t.Setenv("HTTPS_PROXY", "http://me:"+password+"@"+proxy.Listener.Addr().String())
}

func splice(a, b net.Conn) {
	pass := func(from, to net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = from.Close(), to.Close()
	}
	go pass(a, b)
	pass(b, a)
}

func TestCallsAndUploadsUseTheProxy(t *testing.T) {
	mock.ClearEnvironment(t)
	for _, certified := range []string{"juju-apiserver", "controller.test"} {
		server := mock.NewNamedServer(t, certified)
		serveUploads(server, echo)
		useProxy(t, "open", map[string]string{"controller.test:17070": server.Address})
		must(t, poolFor(t, inputFor(server, "controller.test")).Model(modelUUID).Upload(testContext(t), uploadOf("content"), nil))
	}
}

func TestAProxysRefusalIsNotTheControllers(t *testing.T) {
	server := newServer(t)
	for password, text := range map[string]string{mock.Password: "HTTP 407", "open": "HTTP 502"} {
		useProxy(t, password, nil)
		in := inputFor(server, "controller.test")
		in.ConnectionTimeout = "50ms"
		wantError(t, poolFor(t, in).Controller().Read(testContext(t), status), Unreachable, "HTTPS_PROXY", text)
	}
}

func TestNoProxyIsHonoured(t *testing.T) {
	server := newServer(t)
	useProxy(t, "open", nil)
	t.Setenv("NO_PROXY", ".direct.test,192.0.2.0/24")
	choose := poolFor(t, inputFor(server)).network.proxyFor
	chooseForCharmhub := HTTPClient().Transport.(*queryTransport).base.Proxy
	for host, proxied := range map[string]bool{"a.direct.test:17070": false, "192.0.2.7:17070": false, "controller.test:17070": true} {
		target := &url.URL{Scheme: "https", Host: host}
		via, err := choose(target)
		must(t, err)
		viaForCharmhub, err := chooseForCharmhub(&http.Request{URL: target})
		must(t, err)
		if (via != nil) != proxied || (viaForCharmhub != nil) != proxied {
			t.Errorf("%s goes through %v and %v", host, via, viaForCharmhub)
		}
	}
}

// kubernetesAPI serves the three requests that Juju's proxy role allows, and forwards to target.
func kubernetesAPI(t *testing.T, target string) *mock.Server {
	cluster := mock.NewNamedServer(t, "cluster.test")
	cluster.HandleHTTP(func(w http.ResponseWriter, req *http.Request) bool {
		switch path := strings.TrimPrefix(req.RequestURI, "/api/v1/namespaces/controller-k8s/"); {
		case req.Header.Get("Authorization") != "Bearer kube-token":
			w.WriteHeader(http.StatusUnauthorized)
		case path == "services/controller-service":
			_, _ = io.WriteString(w, `{"spec":{"selector":{"app":"controller"}}}`)
		case path == "pods?fieldSelector=status.phase%3DRunning&labelSelector=app%3Dcontroller":
			_, _ = io.WriteString(w, `{"items":[{"metadata":{"name":"controller-0"}}]}`)
		case path == "pods/controller-0/portforward?ports=17070":
			forwardPort(w, req, target)
		default:
			return false
		}
		return true
	})
	return cluster
}

func forwardPort(w http.ResponseWriter, req *http.Request, target string) {
	ws, err := (&websocket.Upgrader{Subprotocols: []string{"v4.channel.k8s.io"}}).Upgrade(w, req, nil)
	if err != nil {
		return
	}
	defer func() { _ = ws.Close() }()
	pod, err := net.Dial("tcp", target)
	if err != nil || ws.Subprotocol() == "" {
		return
	}
	for channel := range byte(2) {
		_ = ws.WriteMessage(websocket.BinaryMessage, []byte{channel, 17070 & 0xff, 17070 >> 8})
	}
	splice(&forwardedConn{Conn: ws.NetConn(), ws: ws}, pod)
}

func TestAControllerInKubernetes(t *testing.T) {
	server := newServer(t)
	serveUploads(server, echo)
	cluster := kubernetesAPI(t, server.Address)
	useProxy(t, "open", map[string]string{"cluster.test:6443": cluster.Address})
	poolWith := func(token, clusterCA string) *Pool {
		proxyConfig := fmt.Sprintf(`    proxy-config:
      type: kubernetes-port-forward
      config: {api-host: "https://cluster.test:6443", ca-cert: %q, namespace: controller-k8s, remote-port: "17070", service: controller-service, service-account-token: %s}
`, clusterCA, token)
		writeStore(t, map[string]string{
			"controllers.yaml": controllersYAML("prod", entryYAML("prod", "service.test:17070", server.CACert)+proxyConfig),
			"accounts.yaml":    accountsYAML,
		})
		return poolFor(t, Input{ConnectionTimeout: "1s"})
	}

	pool := poolWith("kube-token", cluster.CACert)
	must(t, pool.Controller().Read(testContext(t), status))
	must(t, pool.Model(modelUUID).Upload(testContext(t), uploadOf(strings.Repeat("x", 100<<10)), nil))

	wantError(t, poolWith(mock.Password, cluster.CACert).Controller().Read(testContext(t), status), Unreachable,
		"controller-k8s/controller-service", "HTTP 401")
	wantError(t, poolWith("kube-token", "").Controller().Read(testContext(t), status), Unreachable, "Kubernetes", "x509")
}
