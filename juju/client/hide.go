package client

import (
	"errors"

	"terraform-provider-juju/juju/canon"
)

type valuesHiddenError struct {
	cause  error
	values map[string]string
}

func (e *valuesHiddenError) Error() string { return canon.HideValues(e.cause.Error(), e.values) }
func (e *valuesHiddenError) Unwrap() error { return e.cause }

// hideValues keeps config values out of the text of a refusal. Terraform does not tell a provider which of them are sensitive.
func hideValues(err error, values map[string]string) error {
	if _, taken := errors.AsType[*AlreadyExistsError](err); err == nil || taken || IsUnanswered(err) {
		return err
	}
	return &valuesHiddenError{err, values}
}
