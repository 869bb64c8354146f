package transport

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/loggo"
	"golang.org/x/sync/errgroup"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

var (
	contention    = coded("excessive contention", "state changing too quickly")
	dyingRelation = coded("already exists", "relation a b is dying, but not yet removed")
)

func TestWriteKnowsWhenAnEarlierAttemptMayHaveActed(t *testing.T) {
	for name, c := range map[string]struct {
		first    error
		repeated bool
	}{
		"lost reply": {mock.ErrHangUp, true},
		"half done":  {contention, true},
		"upgrade":    {coded("upgrade in progress", "upgrade in progress"), false},
		"dying":      {dyingRelation, false},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			server.Handle("Application.AddUnits", script(c.first))
			var repeated []bool
			must(t, poolFor(t, inputFor(server)).Model(modelUUID).Write(testContext(t), func(conn *Conn) error {
				repeated = append(repeated, conn.Repeated())
				err := addUnits(conn)
				if Is(err, Dying) {
					return Busy(err)
				}
				return err
			}))
			if want := []bool{false, c.repeated}; !slices.Equal(repeated, want) {
				t.Errorf("Repeated gave %v, want %v", repeated, want)
			}
		})
	}
}

func TestALostReplyIsRetriedThoughAWrapperFlattensTheError(t *testing.T) {
	server := newServer(t)
	server.Handle("Client.FullStatus", script(mock.ErrHangUp))
	must(t, poolFor(t, inputFor(server)).Controller().Read(testContext(t), func(c *Conn) error {
		if status(c) != nil {
			return errors.New("status not found")
		}
		return nil
	}))
}

func TestAPermanentErrorIsNotRetried(t *testing.T) {
	server := newServer(t)
	server.Handle("Application.AddUnits", always(coded("not found", `application "db" not found`)))
	wantError(t, poolFor(t, inputFor(server)).Model(modelUUID).Write(testContext(t), addUnits), NotFound)
	wantCalls(t, server, "Application.AddUnits", 1)
}

func TestATimeoutGivesItsLastCauseButNotItsKind(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		session := poolFor(t, inputFor(server)).Model(modelUUID)
		must(t, session.Read(testContext(t), status))
		err := session.Read(contextFor(t, 300*time.Millisecond), func(*Conn) error {
			return Busy(coded("not found", `application "db" not found`))
		})
		wantError(t, err, Interrupted, "timed out after ", `last cause: application "db" not found`, server.Address)
	})
}

func TestWriteOnce(t *testing.T) {
	for name, c := range map[string]struct {
		first        error
		seenAtLook   int
		calls, looks int
	}{
		"reply lost":           {mock.ErrHangUp, 1, 1, 1},
		"still running":        {mock.ErrHangUp, 3, 1, 3},
		"request lost":         {mock.ErrHangUp, 0, 2, 3},
		"failed, but acted":    {contention, 1, 1, 1},
		"failed, and finished": {contention, 0, 2, 1},
		"answered":             {nil, 0, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			server.Handle("Application.AddUnits", script(c.first))
			looks := 0
			must(t, poolFor(t, inputFor(server)).Model(modelUUID).WriteOnce(testContext(t), addUnits, func(*Conn) (bool, error) {
				looks++
				return looks == c.seenAtLook, nil
			}))
			wantCalls(t, server, "Application.AddUnits", c.calls)
			if looks != c.looks {
				t.Errorf("looked %d times, want %d", looks, c.looks)
			}
		})
	}
}

func TestWriteOnceDoesNotRepeatWhenItCannotLook(t *testing.T) {
	server := newServer(t)
	server.Handle("Application.AddUnits", script(mock.ErrHangUp))
	err := poolFor(t, inputFor(server)).Model(modelUUID).WriteOnce(testContext(t), addUnits, func(*Conn) (bool, error) {
		return false, coded("unauthorized access", "permission denied")
	})
	wantError(t, err, Denied)
	wantCalls(t, server, "Application.AddUnits", 1)
}

func TestSeededLossesDoubleNothing(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		var mu sync.Mutex
		random, units := rand.New(rand.NewPCG(4, 4)), map[string]int{}
		lossy := func(add int) mock.Handler {
			return func(call mock.Call) (any, error) {
				mu.Lock()
				defer mu.Unlock()
				luck := random.IntN(10)
				if luck > 0 {
					units[string(call.Params)] += add
				}
				if luck < 2 {
					return nil, mock.ErrHangUp
				}
				return units[string(call.Params)], nil
			}
		}
		server.Handle("Application.AddUnits", lossy(1))
		server.Handle("Client.FullStatus", lossy(0))
		pool, ctx := poolFor(t, inputFor(server)), testContext(t)
		pool.timing.settle = []time.Duration{100 * time.Millisecond}
		var callers errgroup.Group
		callers.SetLimit(10)
		for app := range 60 {
			callers.Go(func() error {
				return pool.Model(modelUUID).WriteOnce(ctx,
					func(c *Conn) error { return c.Call("Application", "AddUnits", app, nil) },
					func(c *Conn) (bool, error) {
						var count int
						err := c.Call("Client", "FullStatus", app, &count)
						return count > 0, err
					})
			})
		}
		must(t, callers.Wait())
		mu.Lock()
		defer mu.Unlock()
		for app := range 60 {
			if got := units[fmt.Sprint(app)]; got != 1 {
				t.Errorf("application %d has %d units", app, got)
			}
		}
	})
}

func TestGenerationGrowsAroundEachWrite(t *testing.T) {
	server := newServer(t)
	session := poolFor(t, inputFor(server)).Model(modelUUID)
	must(t, session.Read(testContext(t), status))
	seen := []uint64{session.Generation()}
	err := session.Write(testContext(t), func(*Conn) error {
		if seen = append(seen, session.Generation()); len(seen) == 2 {
			return contention
		}
		return dyingRelation
	})
	wantError(t, err, Dying)
	if seen = append(seen, session.Generation()); !slices.Equal(seen, []uint64{0, 1, 3, 4}) {
		t.Errorf("generations = %v", seen)
	}
}

func TestLogsNameCallsAndHoldNoSecret(t *testing.T) {
	const secret = "the-secret-value"
	server := newServer(t)
	server.Handle("Application.SetConfigs", scriptThen(
		func(mock.Call) (any, error) { return secret, nil },
		mock.ErrHangUp, coded("try again", "cannot store "+secret)))
	pool := poolFor(t, inputFor(server))
	var logs bytes.Buffer
	ctx := tflogtest.RootLogger(testContext(t), &logs)
	must(t, pool.Model(modelUUID).Write(ctx, func(c *Conn) error { return c.Call("Application", "SetConfigs", secret, new(string)) }))
	pool.Close()

	for text, want := range map[string]bool{
		"Application.SetConfigs": true, "the connection failed": true, "the controller asks for another try": true,
		secret: false, mock.Password: false,
	} {
		if strings.Contains(logs.String(), text) != want {
			t.Errorf("log holds %q: %t, want %t\n%s", text, !want, want, &logs)
		}
	}
	if loggo.DefaultContext().Writer(loggo.DefaultWriterName) != nil {
		t.Error("Juju's libraries still log to stderr")
	}
}

func TestOnlyCallsAcrossModelsOutlastAnotherModelsRemoval(t *testing.T) {
	server := newServer(t)
	controller := poolFor(t, inputFor(server)).Controller()
	call := func(method string) error {
		server.Handle("ApplicationOffers."+method, script(coded(params.CodeNotFound, `model "`+modelUUID+`" not found`)))
		return controller.Read(testContext(t), func(c *Conn) error { return c.APICall("ApplicationOffers", 5, "", method, nil, nil) })
	}
	for _, method := range []string{"ApplicationOffers", "ListApplicationOffers", "DestroyOffers", "ModifyOfferAccess"} {
		must(t, call(method))
		wantCalls(t, server, "ApplicationOffers."+method, 2)
	}
	wantError(t, call("Offer"), ModelGone)
}
