package lifecycle

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// attributeError is an error that one attribute caused.
type attributeError struct {
	path string
	error
}

func (e *attributeError) Unwrap() error { return e.error }

// AttributeError makes the diagnostic for err point at the attribute at path. It returns nil for nil.
func AttributeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return &attributeError{path, err}
}

// AttributeOf returns the path that AttributeError gave to err, or "".
func AttributeOf(err error) string {
	if blamed, ok := errors.AsType[*attributeError](err); ok {
		return blamed.path
	}
	return ""
}

func invalidValueSummary(path string) string { return "Invalid value for " + displayPath(path) }

// displayPath drops the index of a block, which a configuration does not write.
func displayPath(path string) string { return strings.ReplaceAll(path, ".0.", ".") }

// FormatDetail turns an error into the detail of a diagnostic. A first word that may be an attribute's name keeps its case.
func FormatDetail(err error) string {
	detail := strings.TrimSpace(err.Error())
	first, _, _ := strings.Cut(detail, " ")
	if isPlainWord := first != "" && first[0] < utf8.RuneSelf && !strings.ContainsAny(first, `_."/:`); isPlainWord {
		detail = strings.ToUpper(detail[:1]) + detail[1:]
	}
	if !strings.HasSuffix(detail, ".") && !strings.HasSuffix(detail, "?") {
		detail += "."
	}
	return detail
}

// UnknownNameError says that owner has no such thing, and suggests what was meant.
func UnknownNameError(owner, kind, name string, known []string) error {
	problem := fmt.Sprintf("%s has no %s %q", owner, kind, name)
	if nearest := canon.Nearest(name, known); nearest != "" {
		return fmt.Errorf("%s; did you mean %q?", problem, nearest)
	}
	if len(known) == 0 || len(known) > 12 {
		return errors.New(problem)
	}
	return fmt.Errorf("%s; it has %s", problem, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
}

// ReportError reports that the verb failed on the operation's object. It does nothing for a nil error.
func (op *Operation) ReportError(verb string, err error, advice ...string) {
	if err == nil {
		return
	}
	if taken, ok := errors.AsType[*client.AlreadyExistsError](err); ok {
		advice = append(advice, ImportAdvice(taken.ID))
	}
	detail := strings.Join(append([]string{FormatDetail(err)}, advice...), "\n\n")
	op.AddError(AttributeOf(err), fmt.Sprintf("Cannot %s %s", verb, op.Subject()), detail)
}

// ImportAdvice says how to take over an object that exists.
func ImportAdvice(id string) string {
	return fmt.Sprintf("To manage the existing object with Terraform, run `terraform import` with the ID %q. If this "+
		"configuration already manages it under another address, add a `moved` block.", id)
}

// recoverPanic turns a bug into an error, so that Terraform still stores what the other resources did.
func (op *Operation) recoverPanic() {
	if cause := recover(); cause != nil {
		op.AddError("", "The Juju provider met an internal error",
			fmt.Sprintf("This is a bug in the provider. Please report it, with the text below.\n\n%v\n\n%s", cause, debug.Stack()))
	}
}

func (op *Operation) reportPlanErrors(err error) {
	for _, fault := range splitErrors(err) {
		op.ReportError("plan", fault, skipChecksAdvice)
	}
}

// JoinTruncated shortens a list for a diagnostic.
func JoinTruncated(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// splitErrors undoes errors.Join, so that each fault gets a diagnostic at its own attribute.
func splitErrors(err error) (faults []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		if err == nil {
			return nil
		}
		return []error{err}
	}
	for _, part := range joined.Unwrap() {
		faults = append(faults, splitErrors(part)...)
	}
	return faults
}
