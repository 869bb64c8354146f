package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/shim"
)

const (
	skipChecksVariable   = "JUJU_SKIP_PLAN_CHECKS"
	checkTimeoutVariable = "JUJU_PLAN_CHECK_TIMEOUT"
	defaultCheckTimeout  = 5 * time.Second
	skipChecksAdvice     = "To skip the checks that the provider makes during a plan, " +
		"set the environment variable " + skipChecksVariable + "=true."
)

// newCheckLimit gives each call of a plan check a short time, and skips the remaining calls once one has gone unanswered.
func newCheckLimit() *transport.AnswerLimit {
	timeout, _ := checkTimeout() // Diff.check reports a malformed value
	return transport.NewAnswerLimit(timeout)
}

// checkTimeout returns the default along with any error.
func checkTimeout() (time.Duration, error) {
	written := os.Getenv(checkTimeoutVariable)
	if written == "" {
		return defaultCheckTimeout, nil
	}
	timeout, err := transport.ParseTimeout(written)
	if err != nil {
		return defaultCheckTimeout, fmt.Errorf("%s: %w", checkTimeoutVariable, err)
	}
	return timeout, nil
}

// WithCheckLimit puts the calls made with the returned context under the limit that the run's plan checks share.
func (op *Operation) WithCheckLimit(ctx context.Context) context.Context {
	return op.Meta.checkLimit.On(ctx)
}

// WithOwnCheckLimit is WithCheckLimit for calls that must be tried even if an earlier check went unanswered.
func WithOwnCheckLimit(ctx context.Context) context.Context { return newCheckLimit().On(ctx) }

// ChecksSkipped reports whether the user has turned the plan checks off.
func ChecksSkipped() bool {
	skip, _ := BoolFromEnv(skipChecksVariable) // Diff.check reports a malformed value
	return skip
}

// MayAsk reports whether a plan may call the controller about this object. Under lazy_api it may do so only for an object
// that is in the state, or that replaces one.
func (op *Operation) MayAsk() bool {
	if op.Meta.Controller == nil {
		return false
	}
	if !op.Meta.Lazy || op.FirstCall == nil || op.Replacing {
		return true
	}
	_, replacing := op.Replaced()
	return replacing
}

func (d Diff) check(ctx context.Context, op *Operation) {
	op.recordPlannedObject()
	skip, err := BoolFromEnv(skipChecksVariable)
	if err == nil {
		_, err = checkTimeout()
	}
	op.ReportError("plan", err)
	if skip || err != nil || d.Check == nil || !op.MayAsk() {
		return
	}
	if op.Replacing {
		ctx = WithOwnCheckLimit(ctx)
	} else {
		ctx = op.WithCheckLimit(ctx)
	}
	if op.resource.InModel {
		op.reportFaults(d.checkInModel(ctx, op))
	} else {
		op.reportFaults(d.Check(ctx, op))
	}
}

// NewModel is what a plan knows about a model that does not exist yet, or whose name or UUID is not known yet.
type NewModel struct {
	// Planned is true if a juju_model of this run makes it, and then Config is that resource's configuration.
	Planned bool
	Config  shim.Value
	// Former is the model of the object that is being replaced.
	Former *client.Model
}

// checkInModel runs Check if the object's model exists and stays. Otherwise Check runs when Terraform plans again during
// apply. For a replacement that is too late, since the old object is destroyed by then, so CheckInNewModel runs now.
func (d Diff) checkInModel(ctx context.Context, op *Operation) error {
	path := ModelAttribute(op.Config)
	var model NewModel
	if written := op.Config.At(path); written.IsWhollyKnown() {
		ref := written.AsString()
		existing, err := op.Meta.Controller.Model(ctx, ref)
		switch {
		case err == nil && !op.Meta.Planned.ReplacedModels.Has(existing.UUID):
			op.Model = existing
			return d.Check(ctx, op)
		case err == nil:
			model.Config, model.Planned = op.Meta.plannedObjects.successorOf(existing.UUID)
		case !client.IsNotFound(err), !op.Replacing:
			return err
		default:
			if model.Config, model.Planned = op.awaitPlannedObject(ctx, withoutOwner(ref), modelKind); !model.Planned {
				return AttributeError(path, MissingError(err))
			}
		}
	} else if op.Replacing {
		model.Config, model.Planned = op.Meta.plannedObjects.successorOf(StoredModelRef(op.predecessor))
	}
	if !op.Replacing || d.CheckInNewModel == nil {
		return nil
	}
	var err error
	if model.Former, err = op.ModelOf(ctx, op.predecessor); err != nil {
		return err
	}
	return d.CheckInNewModel(ctx, op, model)
}

type missingError struct{ error }

// MissingError is how a Check says that the configuration refers to something that does not exist. An earlier step of the
// apply may still make it, so that is a warning. It is an error for a replacement, which would find out too late.
func MissingError(err error) error { return &missingError{err} }

// reportFaults decides, for each of the joined errors of a Check, whether it is an error, a warning or neither.
func (op *Operation) reportFaults(err error) {
	var unanswered error
	for _, fault := range splitErrors(err) {
		_, missing := errors.AsType[*missingError](fault)
		switch {
		case missing && op.Replacing:
			op.ReportError("plan", fault, "The plan replaces this resource, and the old one would be destroyed before creating "+
				"the new one fails. If this configuration creates what is missing, refer to that resource so that Terraform "+
				"creates it first, or apply it first with -target.", skipChecksAdvice)
		case missing:
			op.AddWarning(AttributeOf(fault), "Something that "+op.Subject()+" needs is missing",
				FormatDetail(fault)+" The apply will fail, unless another resource creates it first.")
		case client.IsNotFound(fault), client.IsDenied(fault): // an earlier step of the apply may change either
		case client.IsUnanswered(fault), errors.Is(fault, client.ErrNoMetadata):
			unanswered = cmp.Or(unanswered, fault)
		default:
			op.reportPlanErrors(fault)
		}
	}
	if unanswered != nil && op.Replacing {
		op.reportPlanErrors(fmt.Errorf("the plan replaces this resource, and the new one could not be checked before the old one "+
			"is destroyed: %w", unanswered))
	}
}

// WarnAlreadyExists is how a Check says that an object has the name. It says nothing if that is the object being replaced.
func (op *Operation) WarnAlreadyExists(id string) {
	if op.PriorState.IsNull() && !op.replacesExisting(id) {
		op.AddWarning("", "The name of "+op.Subject()+" is taken",
			"An object of that name already exists in Juju. The apply will fail, unless this plan "+
				"destroys that object first. "+ImportAdvice(id))
	}
}

func (op *Operation) replacesExisting(id string) bool {
	if !op.Replacing {
		return false
	}
	r := op.resource
	sameModel := !r.InModel || op.Model.GoesBy(StoredModelRef(op.predecessor))
	return op.predecessor.At("id").AsString() == id || sameModel && r.Name(op.predecessor) == r.Name(op.NewState)
}
