// Package server runs Juju's own API server and state layer in this process.
package server

import (
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/juju/clock"
	"github.com/juju/juju/apiserver"
	"github.com/juju/juju/apiserver/apiserverhttp"
	"github.com/juju/juju/apiserver/authentication/jwt"
	"github.com/juju/juju/apiserver/observer"
	"github.com/juju/juju/apiserver/stateauthenticator"
	"github.com/juju/juju/cloud"
	"github.com/juju/juju/core/auditlog"
	"github.com/juju/juju/core/cache"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/core/presence"
	"github.com/juju/juju/environs/tools"
	"github.com/juju/juju/pki"
	"github.com/juju/juju/pubsub/centralhub"
	"github.com/juju/juju/state"
	"github.com/juju/loggo"
	"github.com/juju/mgo/v3"
	"github.com/juju/mgo/v3/txn"
	"github.com/juju/names/v5"
	"github.com/juju/utils/v3"

	"terraform-provider-juju/acctest/sandbox/clouds"
)

var logger = loggo.GetLogger("sandbox.server")

// Config is what a Server needs.
type Config struct {
	Name        string
	Dir         string
	Session     *mgo.Session
	CharmhubURL string
	// Cloud names the controller's own cloud, which a model gets if it names none.
	Cloud string
}

// Agents is the part of a controller that the API server does not hold.
type Agents interface {
	// Changed hears of each transaction once it is committed.
	Changed(ops []txn.Op)
	// Leaders maps a model's applications to their leaders.
	Leaders(modelUUID string) map[string]string
	// TakeTurn keeps other writers out of a model that asks for that, until end is called.
	TakeTurn(modelUUID string) (end func())
}

// Server is a controller. It lasts as long as the process, and a process has only one.
type Server struct {
	UUID      string
	ModelUUID string
	Password  string
	CACert    string
	Pool      *state.StatePool

	config       Config
	system       *state.State
	certificate  *tls.Certificate
	listener     net.Listener
	cacheChanges chan any
	agents       atomic.Pointer[Agents]
}

// New makes a controller in an empty database.
func New(config Config) (*Server, error) {
	if err := clouds.Register(); err != nil {
		return nil, err
	}
	// Nothing is looked up on the internet, not even agent binaries.
	tools.DefaultBaseURL = config.CharmhubURL + "/tools"
	s := &Server{
		UUID:         utils.MustNewUUID().String(),
		ModelUUID:    utils.MustNewUUID().String(),
		Password:     rand.Text(),
		config:       config,
		cacheChanges: make(chan any),
	}
	if err := s.makeCertificates(); err != nil {
		return nil, err
	}
	// The controller's config holds the port, so that is taken first.
	var err error
	if s.listener, err = tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{*s.certificate}}); err != nil {
		return nil, err
	}
	return s, s.openState()
}

// Serve starts the API server on a loopback address, which it returns.
func (s *Server) Serve(agents Agents) (string, error) {
	s.agents.Store(&agents)
	mux := apiserverhttp.NewMux()
	if err := s.startAPIServer(mux, agents); err != nil {
		return "", err
	}
	if err := s.recordAddress(); err != nil {
		return "", err
	}
	httpServer := &http.Server{Handler: mux, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { logger.Errorf("serving the API: %v", httpServer.Serve(s.listener)) }()
	return s.address().String(), nil
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// recordAddress sets what clients learn at login. A controller on Kubernetes tells them the address of its service.
func (s *Server) recordAddress() error {
	own := network.SpaceAddresses{network.NewSpaceAddress(s.address().IP.String(), network.WithScope(network.ScopeCloudLocal))}
	if home, _ := s.clouds(); cloud.CloudIsCAAS(home.Cloud) {
		_, err := s.system.SaveCloudService(state.SaveCloudServiceArgs{Id: s.UUID, ProviderId: "controller-service", Addresses: own})
		return err
	}
	return s.system.SetAPIHostPorts([]network.SpaceHostPorts{network.SpaceAddressesWithPort(own, s.address().Port)})
}

// Remember puts a model in the API server's cache. Status calls wait for that.
func (s *Server) Remember(model *state.Model) {
	s.cacheChanges <- cache.ModelChange{ModelUUID: model.UUID(), Name: model.Name(), Owner: model.Owner().Id()}
}

// Forget drops a removed model, and closes its connections.
func (s *Server) Forget(modelUUID string) error {
	s.cacheChanges <- cache.RemoveModel{ModelUUID: modelUUID}
	_, err := s.Pool.Remove(modelUUID)
	return err
}

func (s *Server) observe(_, _ string, _ int, _ time.Duration, ops []txn.Op, err error) {
	if err != nil {
		return
	}
	for _, op := range ops {
		if op.C == "clouds" && op.Insert != nil {
			if err := s.setModelDefaults(op); err != nil {
				logger.Errorf("setting the defaults of cloud %v: %v", op.Id, err)
			}
		}
	}
	if agents := s.agents.Load(); agents != nil {
		(*agents).Changed(ops)
	}
}

func (s *Server) startAPIServer(mux *apiserverhttp.Mux, agents Agents) error {
	authenticator, err := stateauthenticator.NewAuthenticator(s.Pool, clock.WallClock)
	if err != nil {
		return err
	}
	if err := authenticator.AddHandlers(mux); err != nil {
		return err
	}
	go authenticator.Maintain(nil)
	modelCache, err := cache.NewController(cache.ControllerConfig{Changes: s.cacheChanges})
	if err != nil {
		return err
	}
	charmhub, err := url.Parse(s.config.CharmhubURL)
	if err != nil {
		return err
	}
	tag := names.NewMachineTag("0")
	_, err = apiserver.NewServer(apiserver.ServerConfig{
		Clock:                      clock.WallClock,
		Tag:                        tag,
		DataDir:                    s.config.Dir,
		LogDir:                     s.config.Dir,
		Mux:                        mux,
		StatePool:                  s.Pool,
		Controller:                 modelCache,
		Hub:                        centralhub.New(tag, centralhub.PubsubNoOpMetrics{}),
		LocalMacaroonAuthenticator: authenticator,
		JWTAuthenticator:           jwt.NewAuthenticator(noTokens{}),
		Presence:                   allPresent{presence.New(clock.WallClock)},
		LeaseManager:               leases{agents: agents},
		MultiwatcherFactory:        noAllWatcher{},
		SysLogger:                  noSyslog{},
		DBGetter:                   noDqlite{},
		CharmhubHTTPClient:         localCharmhub{charmhub, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}},
		MetricsCollector:           apiserver.NewMetricsCollector(),
		NewObserver:                func() observer.Observer { return newTurnTaker(agents) },
		GetAuditConfig:             func() auditlog.Config { return auditlog.Config{} },
		UpgradeComplete:            func() bool { return true },
	})
	return err
}

func (s *Server) makeCertificates() error {
	caKey, err := pki.ECDSAP256()
	if err != nil {
		return err
	}
	leafKey, err := pki.ECDSAP256()
	if err != nil {
		return err
	}
	ca, err := pki.NewCA("juju-ca", caKey)
	if err != nil {
		return err
	}
	authority, err := pki.NewDefaultAuthority(ca, caKey)
	if err != nil {
		return err
	}
	authority.SetLeafSigner(leafKey)
	leaf, err := authority.LeafRequestForGroup(pki.DefaultLeafGroup).
		AddDNSNames("juju-apiserver", "localhost").AddIPAddresses(net.IPv4(127, 0, 0, 1)).Commit()
	if err != nil {
		return err
	}
	s.certificate = leaf.TLSCertificate()
	s.CACert, err = pki.CertificateToPemString(nil, ca)
	return err
}
