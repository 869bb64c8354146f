// Package client holds typed operations on a Juju controller. It knows nothing
// of Terraform, and leaves dialling, retries and the meaning of errors to the
// transport.
//
// Operations call facades directly, because several of Juju's wrappers drop
// error codes or hide the failure of one item.
package client

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/readcache"
	"terraform-provider-juju/juju/client/transport"
)

// Client is one controller, as one user sees it during one run.
type Client struct {
	pool           *transport.Pool
	controller     *transport.Session
	locks          Locks
	modelList      *readcache.Cache[[]ModelIdentity]
	charms         charmCache
	grantedThisRun grantedThisRun

	mu     sync.Mutex
	models map[string]*Model // by UUID

	// departed holds the consuming Model of each departure.
	departed sync.Map
}

// New returns a client that connects when it is first used.
func New(settings *transport.Settings) *Client {
	pool := transport.New(settings)
	c := &Client{pool: pool, controller: pool.Controller(), models: map[string]*Model{}}
	c.modelList = readcache.New(c.controller, c.listModels)
	return c
}

// Close ends every connection.
func (c *Client) Close() { c.pool.Close() }

// UUID returns the controller's UUID, or "" if it has not answered in this run. It makes no call.
func (c *Client) UUID() string { return c.pool.ControllerUUID() }

// User returns the name of the user who is logged in.
func (c *Client) User(ctx context.Context) (string, error) {
	login, err := c.controller.Login(ctx)
	return login.User, err
}

// read makes one call that changes nothing.
func read[R any](ctx context.Context, s *transport.Session, facade, method string, args any) (R, error) {
	var result R
	err := s.Read(ctx, func(conn *transport.Conn) (err error) {
		result, err = call[R](conn, facade, method, args)
		return err
	})
	return result, err
}

// write makes one call that is safe to repeat and returns nothing.
func write(ctx context.Context, s *transport.Session, facade, method string, args any) error {
	return s.Write(ctx, func(conn *transport.Conn) error { return conn.Call(facade, method, args, nil) })
}

// writeItems makes one bulk call that is safe to repeat, and fails if any item did.
func writeItems(ctx context.Context, s *transport.Session, facade, method string, args any) error {
	return s.Write(ctx, bulkCall(facade, method, args))
}

// bulkCall returns callItems in the form that a session runs.
func bulkCall(facade, method string, args any) func(*transport.Conn) error {
	return func(conn *transport.Conn) error { return callItems(conn, facade, method, args) }
}

func call[R any](conn *transport.Conn, facade, method string, args any) (R, error) {
	var result R
	err := conn.Call(facade, method, args, &result)
	return result, err
}

// callItems makes a bulk call and returns the error of the first item that failed.
func callItems(conn *transport.Conn, facade, method string, args any) error {
	reply, err := call[params.ErrorResults](conn, facade, method, args)
	if err != nil {
		return err
	}
	for _, item := range reply.Results {
		if item.Error != nil {
			return item.Error
		}
	}
	return nil
}

// callOne makes a bulk call with one item and returns that item's result.
// errorOf finds the item's own error.
func callOne[R any](conn *transport.Conn, facade, method string, args any, errorOf func(R) *params.Error) (R, error) {
	var none R
	reply, err := call[struct{ Results []R }](conn, facade, method, args)
	if err != nil {
		return none, err
	}
	if len(reply.Results) != 1 {
		return none, fmt.Errorf("the controller answered %s.%s with %d results, not one", facade, method, len(reply.Results))
	}
	if failure := errorOf(reply.Results[0]); failure != nil {
		return none, failure
	}
	return reply.Results[0], nil
}

// readOne is callOne as a read of its own.
func readOne[R any](
	ctx context.Context, s *transport.Session, facade, method string, args any, errorOf func(R) *params.Error,
) (R, error) {
	var result R
	err := s.Read(ctx, func(conn *transport.Conn) (err error) {
		result, err = callOne(conn, facade, method, args, errorOf)
		return err
	})
	return result, err
}

// findIn returns an item of a cached list. It returns the NotFoundError only after a fresh read lacks the item too.
func findIn[T any](ctx context.Context, list *readcache.Cache[[]T], gone *NotFoundError, wanted func(T) bool) (none T, err error) {
	all, err := list.Containing(ctx, func(all []T) bool { return slices.ContainsFunc(all, wanted) })
	if err != nil {
		return none, err
	}
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], nil
	}
	return none, gone
}
