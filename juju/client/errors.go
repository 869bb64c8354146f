package client

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-juju/juju/client/transport"
)

// GoneError is proof that an object does not exist.
type GoneError struct{ Kind, Name string }

func (e *GoneError) Error() string { return fmt.Sprintf("%s %q does not exist", e.Kind, e.Name) }

// IsGone reports whether err proves that an object, or the model around it, does not exist.
func IsGone(err error) bool {
	var gone *GoneError
	return errors.As(err, &gone) || transport.Is(err, transport.ModelGone)
}

// TakenError says that a live object already has the name that a new one should get.
type TakenError struct {
	Kind, Name string
	// ID is the ID by which the other object can be imported.
	ID string
}

func (e *TakenError) Error() string { return fmt.Sprintf("%s %q already exists", e.Kind, e.Name) }

// UnconfirmedError says that a request to create something went out, and that
// nobody could say what came of it. The object is ours if it exists.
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

// goneIfNotFound turns the controller's "not found" for an object into proof.
func goneIfNotFound(err error, kind, name string) error {
	if transport.Is(err, transport.NotFound) {
		return &GoneError{kind, name}
	}
	return err
}

// ignoreGone drops an error that says that there was nothing to remove.
func ignoreGone(err error) error {
	if IsGone(err) || transport.Is(err, transport.NotFound) {
		return nil
	}
	return err
}
