package transport

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	jujuerrors "github.com/juju/errors"
	"github.com/juju/juju/rpc"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
)

// retryMode is what an operation does about an error.
type retryMode int

const (
	giveUp    retryMode = iota
	repeat              // try again; the call may be half done
	reconnect           // log in again first; the call did not run
)

// rule gives the meaning of an error code, an error text, or both together.
type rule struct {
	code   string // "" matches any code, uncoded only errors that have none
	text   string // a regular expression, matched against the output of maskQuoted
	kind   Kind
	then   retryMode
	only   Capability // if set, a server that lacks it means something else by the error, and the call is not tried again
	reason string     // logged in place of the error, whose text may quote a user's values
}

const uncoded = "(none)"

// codeConnectionFailed comes only from JAAS.
const codeConnectionFailed = "connection failed"

// rules gives the meaning of Juju's error codes and texts, which no other file reads. The first match wins.
var rules = []rule{
	{code: params.CodeUpgradeInProgress, then: reconnect, reason: "the controller is being upgraded"},
	{text: `upgrade (is )?in progress|maintenance in progress`, then: reconnect, reason: "the controller is being upgraded"},
	{text: `migration in progress|is being migrated`, then: reconnect, reason: "the model is being migrated"},
	{text: `model "<uuid>": settings not found`, then: reconnect, reason: "the model's records are being deleted"},
	// Juju 4 says these of a removed model, but also of its own database while it restarts. Only a new login can tell.
	{code: params.CodeNotFound, text: `database (is dead|not found)`, kind: NotFound, reason: "no such model, unless a login works"},
	{text: `database (is dead|not found)`, then: reconnect, reason: "the model is gone, or the controller is restarting"},
	{text: `model cache: |did not appear in cache`, then: reconnect, reason: "the controller's cache lags behind its database"},

	{
		code: params.CodeTryAgain, text: `controller member`, kind: InUse,
		reason: "a controller machine stays one until it is removed",
	},
	{
		text: `creating information records for new model|reloading spaces for model`, kind: HalfMade,
		reason: "Juju 4 makes a model in steps, and neither undoes nor resumes them",
	},
	{text: `_sqlair_\d|database is locked|checkpoint in progress|no available dqlite leader|driver: bad connection`,
		then: repeat, reason: "Juju 4's database is overloaded or failing over"},
	{text: `context canceled$|aborted waiting for worker|apiserver shutdown in progress`,
		then: repeat, reason: "Juju 4 is stopping its API server, and cuts the calls short"},
	{code: params.CodeExcessiveContention, then: repeat, reason: "the transaction lost to others"},
	{text: `failed to create new model: transaction aborted`, then: repeat, reason: "two models were made on one cloud at once"},
	{text: `cannot add a new machine: transaction aborted`, then: repeat, reason: "Juju tries this transaction only once"},
	{text: `state changing too quickly`, then: repeat, reason: "the transaction lost to others"},
	{code: params.CodeTryAgain, then: repeat, reason: "the controller asks for another try"},
	{code: params.CodeNotYetAvailable, then: repeat, only: BecomesAvailable, reason: "the controller is still fetching something"},
	{text: `catacomb 0x[0-9a-f]+ is dying`, then: repeat, reason: "one of the controller's workers is restarting"},
	{code: params.CodeNotLeader, then: repeat, reason: "the controllers are electing a leader"},
	{code: params.CodeDeadlineExceeded, then: repeat, reason: "the controller timed out inside"},
	{text: `not master|not primary|no reachable servers|node is recovering|interrupted at shutdown|Closed explicitly`,
		then: repeat, reason: "the controller's database is failing over"},
	{text: `charm "" (already exists|already uploaded|has already been downloaded)|charm revision already modified`,
		then: repeat, reason: "two deployments added one charm at once"},
	{text: `(role|role binding|rbac\.authorization\.k8s\.io|serviceaccounts) "(<uuid>)?" already exists`,
		then: repeat, reason: "two calls made one Kubernetes role at once"},
	{text: `(getting details for|cannot process) (volume|filesystem|storage).*not found`,
		then: repeat, reason: "storage was removed while it was being listed"},
	{text: `leaving scope for synthetic relation unit.*not found`,
		then: repeat, reason: "two relations to one offer were removed at once"},
	{text: `the object has been modified; please apply your changes`,
		then: repeat, reason: "two calls changed one Kubernetes object at once"},

	{
		text: `server error "|unexpected api error attempting to query`, then: repeat,
		reason: "Charmhub answered with a server error",
	},
	{text: `unexpected content-type from server|charm hub client (get|post): `,
		then: repeat, reason: "Charmhub answered with something other than JSON"},
	{text: `"<charmhub>": .*(?i:timeout|deadline exceeded|EOF|` +
		`connection re(set|fused)|broken pipe|server misbehaving|temporary failure|` +
		`attempt count exceeded|bad gateway|service unavailable|stream error|GOAWAY)`,
		then: repeat, reason: "the controller lost its connection to Charmhub"},

	{code: codeConnectionFailed, text: `^authentication failed`, reason: "the controller behind JAAS does not trust JAAS"},
	{code: codeConnectionFailed, then: repeat, reason: "JAAS cannot reach the controller behind it"},
	{code: uncoded, text: `^dial tcp \S+: (connect: |i/o timeout)`, then: repeat, reason: "JAAS cannot reach the model's controller"},

	{code: params.CodeModelNotFound, kind: ModelGone, reason: "the controller has no such model"},
	{text: `model "<uuid>" not found|unknown model: "<uuid>"|model [-0-9a-f]{36} has been removed`,
		kind: ModelGone, reason: "the model was removed"},

	{text: `is dying, but not yet removed|exists but is terminating`,
		kind: Dying, reason: "an object of that name is being removed, which Juju codes as already existing"},
	{text: `not alive|no longer alive|cannot grant dying`, kind: Dying, reason: "the object is being removed"},
	{text: `(application|unit|machine)( "(<uuid>)?")? is dead`, kind: Dying, reason: "the object is about to be removed"},
	{code: params.CodeDead, kind: Dying, reason: "the object is about to be removed"},

	{code: params.CodeHasPersistentStorage, kind: HasStorage, reason: "storage must be destroyed or released"},
	{code: params.CodeHasAssignedUnits, kind: InUse, reason: "the machine has units"},
	{code: params.CodeMachineHasContainers, kind: InUse, reason: "the machine has containers"},
	{code: params.CodeMachineHasAttachedStorage, kind: InUse, reason: "the machine has storage"},
	{code: params.CodeStorageAttached, kind: InUse, reason: "a unit has the storage"},
	{code: params.CodeUnitHasSubordinates, kind: InUse, reason: "the unit has subordinates"},
	{text: `machine has (units|containers|storage)`, kind: InUse, reason: "the machine is not empty"},
	{text: `offer has \d+ relation|which has active consumers|it has \d+ connection`, kind: InUse, reason: "the offer is consumed"},
	{text: `would break relation|imposes a maximum relation limit|no corresponding relation|cannot change \w+ of relation`,
		kind: InUse, reason: "a relation needs the old charm"},
	{text: `would exceed its maximum relation limit`, kind: InUse, reason: "the endpoint takes no more relations"},
	{text: `used by \d+ (consumer|offer|model)`, kind: InUse, reason: "the application, cloud or credential is in use"},
	{text: `still referenced by models`, kind: InUse, reason: "the cloud is in use"},
	{text: `cannot delete cloud as it is still in use`, kind: NotFound, reason: "Juju 4 says so when it finds no cloud to delete"},
	{text: `cannot delete all keys`, kind: InUse, reason: "a model keeps its last SSH key"},
	{text: `violates (space constraints|endpoint binding)`, kind: InUse, reason: "an application needs the subnet where it is"},
	{text: `storage pool "" in use`, kind: InUse, reason: "the pool is in use"},
	{text: `backend with \d+ stored secret|deleting in use secret backend`, kind: InUse, reason: "the backend holds secrets"},

	{text: `endpoint "" is not exposed`, kind: NotExposed, reason: "there is nothing to unexpose"},

	{code: params.CodeUnauthorized, kind: Denied, reason: "wrong credentials, or too little access"},
	{code: params.CodeForbidden, kind: Denied, reason: "too little access"},
	{code: params.CodeAccessRequired, kind: Denied, reason: "too little access"},
	{code: params.CodeNoCreds, kind: Denied, reason: "no credentials"},
	{code: params.CodeLoginExpired, kind: Denied, reason: "the login has expired"},
	{code: params.CodeSessionTokenInvalid, kind: Denied, reason: "the JAAS login has expired"},
	{code: params.CodeDischargeRequired, kind: Denied, reason: "the macaroons have expired"},
	{code: params.CodeNotSupported, kind: NotSupported, reason: "the cloud or model cannot do it"},
	{code: params.CodeNotImplemented, kind: NotSupported, reason: "the controller lacks the call"},
	{code: params.CodeAlreadyExists, kind: AlreadyExists, reason: "the name is taken"},
	{code: "public key already exists", kind: AlreadyExists, reason: "the key is there"},
	{code: params.CodeBadRequest, text: `offer "" already exists`, kind: AlreadyExists, reason: "the name is taken"},
	{code: params.CodeNotFound, kind: NotFound, reason: "no such object"},
	{code: "secret not found", kind: NotFound, reason: "no such secret"},
	{code: params.CodeUserNotFound, kind: NotFound, reason: "no such user"},

	{text: `^unable to completely revoke given access`, kind: AlreadyExists, reason: "JAAS gives the access through another grant"},

	// Juju gives these no code, or its client library drops it.
	{code: uncoded, text: `permission denied$`, kind: Denied, reason: "too little access"},
	{code: uncoded, text: `already exists|user ("" )?already has|duplicate ssh key|cannot overwrite existing settings`,
		kind: AlreadyExists, reason: "the name is taken, or the grant, key or pool is there"},
	{code: uncoded, text: `(unit ""|application ""|machine \S+|user "") does not exist|key not found: | not found$`,
		kind: NotFound, reason: "no such object"},
	{code: uncoded, text: `(unit|machine|(application|offer|relation) "<uuid>") does not exist`,
		kind: NotFound, reason: "it went during the call"},
	{code: uncoded, text: `^invalid ssh key: [0-9a-f:]{47}$`, kind: NotFound, reason: "on Juju 2.9, no key has that fingerprint"},
	{code: uncoded, text: `model config has attributes: .*no rows in result set`, kind: NotFound, reason: "none of the keys is set"},
	{code: uncoded, text: ` not supported$`, kind: NotSupported, reason: "the cloud or model cannot do it"},
}

// callsAcrossModels find an offer's model by looking through all models for its name. They fail with ModelGone
// if any model at all is removed meanwhile, so for them that error is worth another try.
var callsAcrossModels = []string{
	"ApplicationOffers.ApplicationOffers", "ApplicationOffers.ListApplicationOffers",
	"ApplicationOffers.DestroyOffers", "ApplicationOffers.ModifyOfferAccess",
}

// patterns are compiled on first use, since most runs of the binary meet no error.
var patterns = sync.OnceValue(func() []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(rules))
	for i, r := range rules {
		compiled[i] = regexp.MustCompile(r.text)
	}
	return compiled
})

var quotedText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// maskQuoted empties quoted text, so that a user's names and values never match a rule.
func maskQuoted(text string) string {
	return quotedText().ReplaceAllStringFunc(text, func(quoted string) string {
		switch inner := quoted[1 : len(quoted)-1]; {
		case len(inner) == 36 && names.IsValidModel(inner):
			return `"<uuid>"`
		case strings.Contains(inner, "/v2/charms/"), strings.Contains(inner, "/download/"):
			return `"<charmhub>"`
		}
		return `""`
	})
}

func match(code, text string) rule {
	if code == "" {
		code = uncoded
	}
	text = maskQuoted(text)
	for i, r := range rules {
		if (r.code == "" || r.code == code) && patterns()[i].MatchString(text) {
			return r
		}
	}
	return rule{}
}

// classify returns the rule of each root cause of err. The words that callers add on the way up are not read.
func classify(err error) []rule {
	if err == nil {
		return nil
	}
	switch e := err.(type) {
	case *kindError:
		return []rule{{kind: e.kind}}
	case *networkError:
		return []rule{{then: repeat, reason: "the connection failed"}}
	case *params.Error:
		if e == nil {
			return nil
		}
		return []rule{match(e.Code, e.Message)}
	case params.Error:
		return []rule{match(e.Code, e.Message)}
	case interface{ ErrorCode() string }:
		return []rule{match(e.ErrorCode(), err.Error())}
	case interface{ Unwrap() []error }:
		var all []rule
		for _, part := range e.Unwrap() {
			all = append(all, classify(part)...)
		}
		return all
	}
	if err == context.Canceled || err == context.DeadlineExceeded {
		return []rule{{kind: Interrupted}}
	}
	return classifyWrapper(err)
}

// classifyWrapper goes by the wrapped error, and failing that by the type that juju/errors gave it.
func classifyWrapper(err error) []rule {
	code := codeOfType(err)
	inner := errors.Unwrap(err)
	if inner == nil {
		return []rule{match(code, err.Error())}
	}
	found := classify(inner)
	if code != "" && len(found) == 1 && found[0] == (rule{}) {
		return []rule{match(code, err.Error())}
	}
	return found
}

// codeOfType looks at err itself, and not at what it wraps.
func codeOfType(err error) string {
	typed, _ := err.(interface{ Is(error) bool })
	for sentinel, code := range map[jujuerrors.ConstError]string{
		jujuerrors.NotFound:       params.CodeNotFound,
		jujuerrors.UserNotFound:   params.CodeUserNotFound,
		jujuerrors.AlreadyExists:  params.CodeAlreadyExists,
		jujuerrors.Unauthorized:   params.CodeUnauthorized,
		jujuerrors.Forbidden:      params.CodeForbidden,
		jujuerrors.NotSupported:   params.CodeNotSupported,
		jujuerrors.NotImplemented: params.CodeNotImplemented,
	} {
		if err == sentinel || typed != nil && typed.Is(sentinel) {
			return code
		}
	}
	return ""
}

// retryable returns the rule by which err is worth another try, if there is one.
func retryable(err error) (rule, bool) {
	for _, r := range classify(err) {
		if r.then != giveUp {
			return r, true
		}
	}
	if isBusy(err) {
		return rule{then: repeat, reason: "something else has to finish first"}, true
	}
	return rule{}, false
}

// IsMissing reports whether err says that the application or relation itself
// does not exist. Juju gives the same code when only something that it refers to is missing.
func IsMissing(err error) bool {
	return Is(err, NotFound) && missingItself().MatchString(maskQuoted(err.Error()))
}

var missingItself = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(application \S+|relation \d+) not found( \(not found\))?$`)
})

// IsMachineMissing reports whether err says that some machine does not exist.
func IsMachineMissing(err error) bool {
	return Is(err, NotFound) && machineMissing().MatchString(maskQuoted(err.Error()))
}

var machineMissing = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bmachine (\S+ )?not found`) })

// IsCharmDeleted reports whether err says that the model no longer holds a charm, or is deleting it. Juju names only
// a model's charms by URL, so this is never Charmhub's answer.
func IsCharmDeleted(err error) bool {
	return Is(err, NotFound, Dying) && charmDeleted().MatchString(err.Error())
}

var charmDeleted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bcharm "(ch|local):[^"]+" not found|\bcharm: not found or not alive`)
})

// WithoutActionArguments cuts Juju's refusal of an action where it begins to quote the arguments, which may be secret.
func WithoutActionArguments(refusal string) string {
	reason, _, _ := strings.Cut(refusal, ", given ")
	return reason
}

// isUnknownModel reports whether a login was refused because its model does not exist. JAAS says so with a code that its
// database failures share. This is not one of the rules, because callsAcrossModels would then repeat JAAS's answer without end.
func isUnknownModel(err error) bool {
	refusal, ok := errors.AsType[*rpc.RequestError](err)
	return Is(err, ModelGone) || ok && refusal.Code == params.CodeNotFound && refusal.Message == "model not found"
}

// asRedirect returns the refusal by which a controller sends a login elsewhere.
func asRedirect(err error) (*rpc.RequestError, bool) {
	refusal, ok := errors.AsType[*rpc.RequestError](err)
	return refusal, ok && refusal.Code == params.CodeRedirect
}
