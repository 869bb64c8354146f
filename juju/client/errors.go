package client

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-juju/juju/client/transport"
)

// NotFoundError says that an object is known not to exist. Unlike Juju's "not found", it is never about something else
// that the object refers to.
type NotFoundError struct{ Kind, Name string }

func (e *NotFoundError) Error() string { return fmt.Sprintf("%s %q does not exist", e.Kind, e.Name) }

// IsNotFound reports whether err proves that an object, or the model around it, does not exist.
func IsNotFound(err error) bool {
	var gone *NotFoundError
	return errors.As(err, &gone) || transport.Is(err, transport.ModelGone)
}

// IsMissingReference reports whether err says that something which a request names does not exist.
func IsMissingReference(err error) bool {
	return IsNotFound(err) || transport.Is(err, transport.NotFound)
}

// IsInUse reports whether err says that other objects are in the way.
func IsInUse(err error) bool { return transport.Is(err, transport.InUse) }

// AlreadyExistsError says that a live object already has the name that a new one should get.
type AlreadyExistsError struct {
	Kind, Name string
	// ID is the ID by which the other object can be imported.
	ID string
}

func (e *AlreadyExistsError) Error() string {
	return fmt.Sprintf("%s %q already exists", e.Kind, e.Name)
}

// UnconfirmedError says that a request to create something was sent, and that its outcome is unknown. If the object
// exists, that request made it.
type UnconfirmedError struct{ error }

func (e *UnconfirmedError) Unwrap() error { return e.error }

// IsUnconfirmed reports whether err is an UnconfirmedError.
func IsUnconfirmed(err error) bool {
	_, ok := errors.AsType[*UnconfirmedError](err)
	return ok
}

// IsUnanswered reports whether err says only that no answer came in time, as
// opposed to a refusal.
func IsUnanswered(err error) bool {
	return transport.Is(err, transport.Interrupted, transport.Unreachable) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// IsDenied reports whether the user lacks the access that a call needs.
func IsDenied(err error) bool { return transport.Is(err, transport.Denied) }

// asNotFound turns Juju's "not found" into a NotFoundError for the named object.
func asNotFound(err error, kind, name string) error {
	if transport.Is(err, transport.NotFound) {
		return &NotFoundError{kind, name}
	}
	return err
}

// ignoreNotFound drops an error that says that there was nothing to remove.
func ignoreNotFound(err error) error {
	if IsNotFound(err) || transport.Is(err, transport.NotFound) {
		return nil
	}
	return err
}
