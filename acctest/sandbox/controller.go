package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/juju/loggo"
	"github.com/juju/mgo/v3"

	"terraform-provider-juju/acctest/sandbox/actionresults"
	"terraform-provider-juju/acctest/sandbox/agents"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/acctest/sandbox/mongod"
	"terraform-provider-juju/acctest/sandbox/server"
	"terraform-provider-juju/acctest/scratch"
)

// withController runs a controller for the time that use takes. The context ctx limits only the start. The context running
// ends if the controller breaks.
func withController(ctx context.Context, o options, use func(running context.Context, dir string, info control.Info) error) (err error) {
	store, err := charmhub.New(o.Charms...)
	if err != nil {
		return err
	}
	var results actionresults.File
	if o.actionResults != "" {
		if results, err = actionresults.Read(o.actionResults); err != nil {
			return err
		}
	}
	if o.mongod, err = mongod.Find(ctx, o.mongod); err != nil {
		return err
	}
	if o.Dir == "" {
		var remove func() error
		if o.Dir, remove, err = scratch.Folder(program + "-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, remove()) }()
	}
	if o.Dir, err = prepareFolder(o.Dir); err != nil {
		return err
	}
	database, err := mongod.Start(ctx, o.mongod, o.Dir)
	if err != nil {
		return err
	}
	defer database.Stop()
	info, err := start(o, store, results, database.Session)
	if err != nil {
		return err
	}
	defer unpublish(o.Dir)
	if err := publish(o.Dir, info); err != nil {
		return err
	}
	err = use(database.Running, o.Dir, info)
	if database.Running.Err() != nil {
		return errors.New("mongod has exited; " + database.LastWords())
	}
	return err
}

// start brings up everything that lasts until the process ends.
func start(o options, store *charmhub.Store, results actionresults.File, session *mgo.Session) (info control.Info, err error) {
	info = control.Info{ControllerName: o.Name, Cloud: o.defaultCloud, Username: server.Admin, StoreDir: filepath.Join(o.Dir, "juju")}
	if info.CharmhubURL, err = serveHTTP(store); err != nil {
		return info, err
	}
	controller, err := server.New(server.Config{Name: o.Name, Dir: o.Dir, Session: session, CharmhubURL: info.CharmhubURL, Cloud: info.Cloud})
	if err != nil {
		return info, err
	}
	info.ControllerUUID, info.Password, info.CACert = controller.UUID, controller.Password, controller.CACert
	workers := agents.New(agents.Config{Pool: controller.Pool, Cache: controller, Charms: store, Delay: o.agentDelay, ActionResults: results})
	if info.Address, err = controller.Serve(workers); err != nil {
		return info, err
	}
	workers.Adopt(controller.ModelUUID)
	if info.ControlURL, err = serveHTTP(controlAPI(workers, store)); err != nil {
		return info, err
	}
	proxy, err := faultproxy.Start(faultproxy.Config{Upstream: info.Address, UpstreamCA: info.CACert})
	if err != nil {
		return info, err
	}
	proxy.SetRTT(o.rtt)
	info.FrontAddresses, info.FrontCACert = proxy.Addresses(), proxy.CACert()
	return info, nil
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
	if _, err := os.Stat(filepath.Join(dir, control.InfoFile)); err == nil {
		unpublish(dir) // a sandbox was killed here, and a script may be waiting for the new env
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
