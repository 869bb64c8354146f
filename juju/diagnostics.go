package juju

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// attributeError is an error that one attribute caused.
type attributeError struct {
	path string
	error
}

func (e *attributeError) Unwrap() error { return e.error }

// at blames err, which may be nil, on the attribute at path.
func at(path string, err error) error {
	if err == nil {
		return nil
	}
	return &attributeError{path, err}
}

func pathOf(err error) string {
	if blamed, ok := errors.AsType[*attributeError](err); ok {
		return blamed.path
	}
	return ""
}

func invalidSummary(path string) string { return "Invalid value for " + writtenPath(path) }

// writtenPath drops the index of a block, which a plan does not write.
func writtenPath(path string) string { return strings.ReplaceAll(path, ".0.", ".") }

// sentence turns an error into the detail of a diagnostic. A first word that may be an attribute's name keeps its case.
func sentence(err error) string {
	detail := strings.TrimSpace(err.Error())
	if first, _, _ := strings.Cut(detail, " "); first != "" && !strings.ContainsAny(first, `_."/:`) && first[0] < 0x80 {
		detail = strings.ToUpper(detail[:1]) + detail[1:]
	}
	if !strings.HasSuffix(detail, ".") && !strings.HasSuffix(detail, "?") {
		detail += "."
	}
	return detail
}

// unknownName says that owner has no such thing, and suggests what was meant.
func unknownName(owner, kind, name string, known []string) error {
	problem := fmt.Sprintf("%s has no %s %q", owner, kind, name)
	if nearest := canon.Nearest(name, known); nearest != "" {
		return fmt.Errorf("%s; did you mean %q?", problem, nearest)
	}
	if len(known) == 0 || len(known) > 12 {
		return errors.New(problem)
	}
	return fmt.Errorf("%s; it has %s", problem, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
}

// fail reports that the verb failed on the operation's object. It does nothing for a nil error.
func (op *operation) fail(verb string, err error, advice ...string) {
	if err == nil {
		return
	}
	if taken, ok := errors.AsType[*client.AlreadyExistsError](err); ok {
		advice = append(advice, takenAdvice(taken.ID))
	}
	op.Fail(pathOf(err), fmt.Sprintf("Cannot %s %s", verb, op.subject()), strings.Join(append([]string{sentence(err)}, advice...), "\n\n"))
}

func takenAdvice(id string) string {
	return fmt.Sprintf("To manage the one that exists, run `terraform import` with the ID %q. "+
		"If this plan already manages it under another address, add a `moved` block.", id)
}

// recoverPanic turns a bug into an error, so that Terraform still stores what the other resources did.
func (op *operation) recoverPanic() {
	if cause := recover(); cause != nil {
		op.Fail("", "The Juju provider met an internal error", fmt.Sprintf("Please report this.\n\n%v\n\n%s", cause, debug.Stack()))
	}
}

func (op *operation) failPlan(err error, advice string) {
	for _, fault := range separate(err) {
		op.fail("plan", fault, advice)
	}
}

// listed shortens a list for a diagnostic.
func listed(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// separate undoes errors.Join, so that each fault gets a diagnostic at its own attribute.
func separate(err error) (faults []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		if err == nil {
			return nil
		}
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		faults = append(faults, separate(part)...)
	}
	return faults
}
