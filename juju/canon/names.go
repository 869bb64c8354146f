package canon

import (
	"errors"

	"github.com/juju/names/v5"
)

// ModelName returns an error unless Juju takes the text as a model's name.
func ModelName(text string) error {
	if names.IsValidModelName(text) {
		return nil
	}
	return invalid("model name", text, errors.New("it must be lower-case letters, digits and hyphens, and not start with a hyphen"), "prod-2")
}

// ApplicationName returns an error unless Juju takes the text as the name of an application or an offer.
func ApplicationName(text string) error {
	if names.IsValidApplication(text) {
		return nil
	}
	return invalid("name", text, errors.New("it must be lower-case words joined by hyphens, the first starting with a letter and none all digits"), "my-db2")
}

// MachineID returns an error unless the text is the ID of a machine or a container.
func MachineID(text string) error {
	if names.IsValidMachine(text) {
		return nil
	}
	return invalid("machine ID", text, errors.New("it must be a number, or a container's ID"), "0/lxd/1")
}

// UnitName returns an error unless the text is a unit's name.
func UnitName(text string) error {
	if names.IsValidUnit(text) {
		return nil
	}
	return invalid("unit", text, errors.New(`it must be an application's name, "/" and a number`), "db/0")
}
