package transport

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	jujuerrors "github.com/juju/errors"
	"github.com/juju/juju/rpc"
	"github.com/juju/juju/rpc/params"
)

var errorCases = []struct {
	code, text string
	kind       Kind
	then       retryMode
}{
	{"not found", `application "db" not found`, NotFound, giveUp},
	{"not found", `model "admin/prod" not found`, NotFound, giveUp},
	{"user not found", `user "bob" not found`, NotFound, giveUp},
	{"", `unit "db/3" does not exist`, NotFound, giveUp},
	{"", `application "db" does not exist`, NotFound, giveUp},
	{"", `machine 4 does not exist`, NotFound, giveUp},
	{"", `offer "admin/prod.db" not found`, NotFound, giveUp},
	{"", `key not found: ab:cd`, NotFound, giveUp},
	{"", `invalid ssh key: d6:9a:30:45:17:cf:91:c4:27:94:f3:22:92:a3:00:0e`, NotFound, giveUp},
	{"model not found", `unknown model: "` + modelUUID + `"`, ModelGone, giveUp},
	{"not found", `model "` + modelUUID + `" not found`, ModelGone, giveUp},
	{"not found", `model ` + modelUUID + ` has been removed`, ModelGone, giveUp},
	{"already exists", `relation a:db b:db already exists`, AlreadyExists, giveUp},
	{"", `cannot add application "db": application already exists`, AlreadyExists, giveUp},
	{"", `user already has "read" access or greater`, AlreadyExists, giveUp},
	{"", `duplicate ssh key: ssh-ed25519 AAAA`, AlreadyExists, giveUp},
	{"", `creating pool "fast": cannot overwrite existing settings`, AlreadyExists, giveUp},
	{"already exists", `relation a:db b:db is dying, but not yet removed`, Dying, giveUp},
	{"already exists", `saas application called "db" exists but is terminating`, Dying, giveUp},
	{"", `application "db" is not alive`, Dying, giveUp},
	{"", `application is not found or not alive`, Dying, giveUp},
	{"unauthorized access", `permission denied`, Denied, giveUp},
	{"not implemented", `no such request`, NotSupported, giveUp},
	{"", `offer has 2 relations`, InUse, giveUp},
	{"", `cannot upgrade application "db": would break relation "a:db b:db"`, InUse, giveUp},
	{"", `storage pool "fast" in use`, InUse, giveUp},
	{"", `cloud is used by 1 model`, InUse, giveUp},
	{"", `cannot revoke credential c: it is still used by 2 models`, InUse, giveUp},
	{"machine has assigned units", `machine 0 has unit "db/0" assigned`, InUse, giveUp},
	{"try again", `machine 0 is still a voting controller member`, InUse, giveUp},
	{"controller/model has persistent storage", `model contains persistent storage`, HasStorage, giveUp},
	{"bad request", `endpoint "db" is not exposed`, NotExposed, giveUp},

	// These are Juju 4's.
	{"", `resolving uploaded charm: putting charm: catacomb 0x166ac4d8a820 is dying`, Unclassified, repeat},
	{"", `determining model config has attributes: getting model config attrs set: sql: no rows in result set`, NotFound, giveUp},
	{"", `leaving scope for synthetic relation unit "` + modelUUID + `": relation unit not found`, Unclassified, repeat},
	{"", `looking up UUID for application "db": _sqlair_0`, Unclassified, repeat},
	{"", `creating information records for new model "prod": seeding default storage pools: _sqlair_0`, HalfMade, giveUp},
	{"not found", `getting model: database not found`, NotFound, giveUp},
	{"", `getting model: database not found`, Unclassified, reconnect},
	{"unauthorized access", `getting user "admin": getting DB access: database not found`, Unclassified, reconnect},
	{"", `checking entity "user-admin" has permission: context canceled`, Unclassified, repeat},
	{"", `getting application origin: application is dead`, Dying, giveUp},
	{"", `removing machine: cannot set machine "` + modelUUID + `" to dying without force: machine has units`, InUse, giveUp},
	{"", `cannot delete offer "` + modelUUID + `", it has 2 connections`, InUse, giveUp},
	{"", `setting application charm: charm has no corresponding relation "db"`, InUse, giveUp},
	{"", `cannot delete cloud "metal" as it is still referenced by models`, InUse, giveUp},
	{"", `cannot delete cloud as it is still in use`, NotFound, giveUp},
	{"", `removing machine: machine does not exist`, NotFound, giveUp},
	{"", `user "bob" already has "read" access or greater`, AlreadyExists, giveUp},
	{"bad request", `offer "db" already exists, updating offers is not supported`, AlreadyExists, giveUp},

	{"excessive contention", `state changing too quickly; try again soon`, Unclassified, repeat},
	{"", `cannot add application "db": state changing too quickly; try again soon`, Unclassified, repeat},
	{"", `cannot add a new machine: transaction aborted`, Unclassified, repeat},
	{"try again", `try again`, Unclassified, repeat},
	{"", `cannot read settings: not master`, Unclassified, repeat},
	{"already exists", `charm "ch:amd64/db-7" already exists`, Unclassified, repeat},
	{"already exists", `role binding "model-prod" already exists`, Unclassified, repeat},
	{"", `rolebindings.rbac.authorization.k8s.io "model-prod" already exists`, Unclassified, repeat},
	{"", `resolving with preferred channel: server error "https://store.example/v2/charms/refresh"`, Unclassified, repeat},
	{"", `unexpected content-type from server "text/html"`, Unclassified, repeat},
	{"", `Post "https://store.example/v2/charms/refresh": net/http: TLS handshake timeout`, Unclassified, repeat},
	{"", `Post "https://store.example/v2/charms/refresh": EOF`, Unclassified, repeat},
	{"not found", `model cache: model "` + modelUUID + `" not found`, Unclassified, reconnect},
	{"upgrade in progress", `upgrade in progress`, Unclassified, reconnect},
	{"", `login failed - maintenance in progress`, Unclassified, reconnect},
	{"", `migration in progress, model is importing`, Unclassified, reconnect},

	{"connection failed", `dial tcp 192.0.2.1:17070: i/o timeout`, Unclassified, repeat},
	{"", `dial tcp 192.0.2.1:17070: connect: connection refused`, Unclassified, repeat},
	{"connection failed", `authentication failed`, Unclassified, giveUp},
	{"bad request", `cloud credential still used by 2 model(s)`, InUse, giveUp},
	{"", `unable to completely revoke given access due to other relations`, AlreadyExists, giveUp},

	{"", `selecting releases: charm or bundle not found for channel "9/edge", base "amd64/ubuntu/22.04"`, Unclassified, giveUp},
	{"", `unexpected charm-hub url "https://store.example/x/v2/charms/refresh" when parsing headers`, Unclassified, giveUp},
	{"", `Get "https://cluster.example/version": dial tcp: connection refused`, Unclassified, giveUp},
	{"not valid", `storage pool not found`, Unclassified, giveUp},
}

func TestErrorsAreClassifiedHoweverTheyAreWrapped(t *testing.T) {
	for _, c := range errorCases {
		t.Run(c.text, func(t *testing.T) {
			item := &params.Error{Code: c.code, Message: c.text}
			forms := []error{
				item,
				jujuerrors.Trace(&rpc.RequestError{Code: c.code, Message: c.text}),
				fmt.Errorf("model not alive, not master: %w", jujuerrors.Annotate(item, "not found")),
				errors.Join(errors.New("something else"), item),
				params.TranslateWellKnownError(item),
			}
			if c.code == "" {
				forms = append(forms, errors.New(c.text))
			}
			for _, err := range forms {
				wantError(t, err, c.kind)
				if why, _ := retryable(err); why.then != c.then {
					t.Errorf("treatment of %#v = %d, want %d", err, why.then, c.then)
				}
			}
		})
	}
}

func TestQuotedTextMatchesNoRule(t *testing.T) {
	for _, c := range errorCases {
		err := errors.New(`option "port" expected int, got ` + strconv.Quote(c.text))
		wantError(t, err, Unclassified)
		if _, again := retryable(err); again {
			t.Errorf("%q would be retried", err)
		}
	}
}

func TestErrorsMadeOnThisSide(t *testing.T) {
	var none *params.Error
	if Is(nil, allKinds...) || Is(none, allKinds...) || Busy(nil) != nil {
		t.Error("nil is an error of some kind")
	}
	wantError(t, jujuerrors.NotFoundf("offer %q", "db"), NotFound)
	wantError(t, jujuerrors.Unauthorizedf("no entry"), Denied)
	wantError(t, jujuerrors.NewNotFound(nil, "no such thing"), NotFound)
	wantError(t, jujuerrors.NewAlreadyExists(errors.New("taken"), "adding"), AlreadyExists)
	wantError(t, Busy(coded("", "offer has 1 relation")), InUse)
	wantError(t, fmt.Errorf("waiting: %w", context.Canceled), Interrupted)
	wantError(t, &networkError{cause: errors.New("host not found")}, Unclassified)
	wantError(t, Errorf(InUse, "space: %w", coded("not found", "x")), InUse)
}

func TestBackoffGrowsToItsLimit(t *testing.T) {
	retry := defaultTiming().retry
	for attempt, longest := range map[int]time.Duration{
		0: 50 * time.Millisecond, 3: 400 * time.Millisecond, 7: 5 * time.Second, 1000: 5 * time.Second,
	} {
		if d := retry.delay(attempt); d < longest/2 || d > longest {
			t.Errorf("delay(%d) = %s, want %s to %s", attempt, d, longest/2, longest)
		}
	}
}

func TestAWriteThatKeepsLosingItsReplyIsSentEverMoreRarely(t *testing.T) {
	for lost, longest := range map[int]time.Duration{1: 50 * time.Millisecond, 2: time.Second, 5: 8 * time.Second, 300: time.Minute} {
		if d := defaultTiming().pause(0, lost); d < longest/2 || d > longest {
			t.Errorf("the pause after %d lost replies is %s, want %s to %s", lost, d, longest/2, longest)
		}
	}
}
