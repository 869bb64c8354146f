// Sandbox runs a Juju controller on loopback: Juju's own API server and state
// on a real MongoDB, with stand-ins for the clouds, the agents and Charmhub.
//
// When it is ready it writes, in its folder, sandbox.json for package control,
// env for a shell and a client store in juju, and prints a line that starts with
// "ready". It runs until it is interrupted or its parent ends.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/juju/loggo"
	"github.com/juju/mgo/v3"

	"terraform-provider-juju/acctest/sandbox/agents"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/acctest/sandbox/mongod"
	"terraform-provider-juju/acctest/sandbox/server"
)

func main() {
	var options control.Options
	flag.StringVar(&options.Dir, "dir", "", "the sandbox's working `folder`")
	flag.StringVar(&options.Mongod, "mongod", cmp.Or(os.Getenv("MONGOD"), "mongod"), "the `path` of MongoDB's server")
	flag.StringVar(&options.Name, "name", "sandbox", "the controller's `name`")
	flag.DurationVar(&options.RTT, "rtt", 0, "time added to each round trip")
	flag.DurationVar(&options.AgentDelay, "agent-delay", 0, "time that each step of an agent takes")
	flag.Func("charms", "a `folder` of charms for the local Charmhub (repeatable)", func(dir string) error {
		options.Charms = append(options.Charms, dir)
		return nil
	})
	flag.Parse()
	if options.Dir == "" || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "sandbox needs -dir, and takes no arguments")
		flag.Usage()
		os.Exit(2)
	}
	if err := run(options); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func run(options control.Options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	go onParentExit(os.Getppid(), stop)

	if options.Dir, err = prepareFolder(options.Dir); err != nil {
		return err
	}
	store, err := charmhub.New(options.Charms...)
	if err != nil {
		return err
	}
	database, err := mongod.Start(ctx, options.Mongod, options.Dir)
	if err != nil {
		return err
	}
	defer database.Stop()
	if err := start(options, store, database.Session); err != nil {
		return err
	}
	defer unpublish(options.Dir)
	fmt.Printf("ready: controller %q; its variables are in %s\n", options.Name, filepath.Join(options.Dir, control.EnvFile))

	select {
	case <-ctx.Done():
		return nil
	case <-database.Exited():
		return errors.New("mongod has exited; " + database.LastWords())
	}
}

// start brings up everything that lasts until the process ends.
func start(options control.Options, store *charmhub.Store, session *mgo.Session) error {
	info := control.Info{ControllerName: options.Name, Username: server.Admin, StoreDir: filepath.Join(options.Dir, "juju")}
	var err error
	if info.CharmhubURL, err = serveHTTP(store); err != nil {
		return err
	}
	controller, err := server.New(server.Config{Name: options.Name, Dir: options.Dir, Session: session, CharmhubURL: info.CharmhubURL})
	if err != nil {
		return err
	}
	info.ControllerUUID, info.Password, info.CACert = controller.UUID, controller.Password, controller.CACert
	workers := agents.New(agents.Config{Pool: controller.Pool, Cache: controller, Charms: store, Delay: options.AgentDelay})
	if info.Address, err = controller.Serve(workers); err != nil {
		return err
	}
	workers.Adopt(controller.ModelUUID)
	if info.ControlURL, err = serveHTTP(controlAPI(workers, store)); err != nil {
		return err
	}
	proxy, err := faultproxy.Start(faultproxy.Config{Upstream: info.Address, UpstreamCA: info.CACert})
	if err != nil {
		return err
	}
	proxy.SetRTT(options.RTT)
	info.FrontAddresses, info.FrontCACert = proxy.Addresses(), proxy.CACert()
	return publish(options.Dir, info)
}

// prepareFolder makes the working folder and sends Juju's log there.
func prepareFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if _, err := control.Attach(dir); err == nil {
		return "", fmt.Errorf("another sandbox is running in %s", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	log, err := os.Create(filepath.Join(dir, control.LogFile))
	if err != nil {
		return "", err
	}
	if _, err := loggo.ReplaceDefaultWriter(loggo.NewSimpleWriter(log, loggo.DefaultFormatter)); err != nil {
		return "", err
	}
	return dir, loggo.ConfigureLoggers(os.Getenv("SANDBOX_LOG"))
}

func serveHTTP(handler http.Handler) (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() { _ = http.Serve(listener, handler) }() // until the process ends
	return "http://" + listener.Addr().String(), nil
}

func onParentExit(parent int, stop func()) {
	for os.Getppid() == parent {
		time.Sleep(250 * time.Millisecond)
	}
	stop()
}
