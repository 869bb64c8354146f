package transport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind is a class of error that a caller may act on.
type Kind int

const (
	// Unclassified is the kind of every other error. Is never reports it.
	Unclassified Kind = iota
	// NotFound means that the controller says the object does not exist.
	NotFound
	// ModelGone means that the controller says the model does not exist.
	ModelGone
	// AlreadyExists means that a live object has the name, or the user has the access.
	AlreadyExists
	// Dying means that the object, or one that it needs, is being removed.
	Dying
	// Denied means that the login or the user's access was refused.
	Denied
	// NotSupported means that this controller or cloud cannot do it.
	NotSupported
	// InUse means that other objects still depend on this one.
	InUse
	// HasStorage means that the model holds persistent storage.
	HasStorage
	// NotExposed means that the endpoint is not exposed.
	NotExposed
	// HalfMade means that the object exists although its creation failed, and cannot be finished.
	HalfMade
	// Unreachable means that the controller has not answered once in this run.
	Unreachable
	// Interrupted means that the context ended, by timeout or cancellation.
	Interrupted
)

// Is reports whether err is of one of the kinds. It is false for nil.
func Is(err error, kinds ...Kind) bool {
	return slices.ContainsFunc(classify(err), func(r rule) bool {
		return r.kind != Unclassified && slices.Contains(kinds, r.kind)
	})
}

// Errorf returns an error of the given kind, whatever its text says. It is for
// what Juju reports in a result and not as an error, such as a space in use.
func Errorf(kind Kind, format string, args ...any) error {
	return &kindError{kind: kind, text: fmt.Errorf(format, args...).Error()}
}

// kindError is an error with a fixed Kind. Its text is not classified, so a timeout whose last cause was "not found"
// does not count as NotFound.
type kindError struct {
	kind  Kind
	text  string
	ended error // the context's error, for Interrupted
}

func (v *kindError) Error() string { return v.text }
func (v *kindError) Unwrap() error { return v.ended }

// Busy marks err so that the enclosing Read, Write or Poll waits and tries again.
func Busy(err error) error {
	if err == nil {
		return nil
	}
	return &busyError{err}
}

type busyError struct{ error }

func (e *busyError) Unwrap() error { return e.error }

func isBusy(err error) bool {
	_, ok := errors.AsType[*busyError](err)
	return ok
}

// networkError is a failure to reach a server or to hear from it. It says nothing about any object.
type networkError struct {
	cause error
	sent  bool // the server may have received the request
}

func (e *networkError) Error() string { return e.cause.Error() }

// ContextError describes an operation whose context ended. Empty details are left out.
func ContextError(ctx context.Context, started time.Time, details ...string) error {
	what := "interrupted"
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		what = "timed out"
	}
	parts := []string{fmt.Sprintf("%s after %s", what, roundDuration(time.Since(started)))}
	for _, detail := range details {
		if detail != "" {
			parts = append(parts, detail)
		}
	}
	return &kindError{kind: Interrupted, text: strings.Join(parts, "; "), ended: ctx.Err()}
}

// LastCause words err as a detail of a timeout error. It is "" for nil.
func LastCause(err error) string {
	if err == nil {
		return ""
	}
	return "last cause: " + err.Error()
}

func roundDuration(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(10 * time.Millisecond)
	}
	return d.Round(time.Second)
}
