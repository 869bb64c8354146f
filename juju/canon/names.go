package canon

import (
	"errors"
	"strings"

	"github.com/juju/juju/storage"
	"github.com/juju/names/v5"
)

// ModelName returns an error unless Juju takes the text as a model's name.
func ModelName(text string) error {
	if names.IsValidModelName(text) {
		return nil
	}
	return invalid("model name", text,
		errors.New("it must be lower-case letters, digits and hyphens, and not start with a hyphen"), "prod-2")
}

// ApplicationName returns an error unless Juju takes the text as the name of an application or an offer.
func ApplicationName(text string) error {
	if names.IsValidApplication(text) {
		return nil
	}
	return invalid("name", text, errors.New("it must be lower-case letters, digits and hyphens, start with a letter, and "+
		"have a letter in each part between hyphens"), "my-db2")
}

// SpaceName returns an error unless Juju takes the text as a space's name.
func SpaceName(text string) error {
	if names.IsValidSpace(text) {
		return nil
	}
	return invalid("space name", text, errors.New("it must be words of lower-case letters and digits, joined by hyphens"),
		"storage-2")
}

// MachineID returns an error unless the text is the ID of a machine or a container.
func MachineID(text string) error {
	if names.IsValidMachine(text) {
		return nil
	}
	return invalid("machine ID", text, errors.New("it must be a number, or a container's ID"), "0/lxd/1")
}

// PoolName returns an error unless Juju takes the text as a storage pool's name.
func PoolName(text string) error {
	if storage.IsValidPoolName(text) {
		return nil
	}
	return invalid("pool name", text, errors.New("it must be letters, digits and hyphens, and start with a letter"), "fast-ssd")
}

// UnitName returns an error unless the text is a unit's name.
func UnitName(text string) error {
	if names.IsValidUnit(text) {
		return nil
	}
	return invalid("unit", text, errors.New(`it must be an application's name, "/" and a number`), "db/0")
}

// LocalUserName returns an error unless Juju takes the text as the name of a new user.
func LocalUserName(text string) error {
	if names.IsValidUserName(text) {
		return nil
	}
	return invalid("user name", text,
		errors.New(`it must be two or more letters and digits, with ".", "+" or "-" only between them`), "ci-runner")
}

// UserName returns an error unless the text names a local or an external user.
func UserName(text string) error {
	if names.IsValidUser(text) {
		return nil
	}
	return invalid("user name", text, errors.New(`it must be a local user's name, or a name, "@" and a domain`), "ops@external")
}

// UserKey returns what every spelling of a user's name has in common.
func UserKey(name string) string { return strings.TrimSuffix(strings.ToLower(name), "@local") }

// CloudName returns an error unless Juju takes the text as a cloud's name.
func CloudName(text string) error {
	if names.IsValidCloud(text) {
		return nil
	}
	return invalid("cloud name", text,
		errors.New(`it must be letters, digits, ".", "_" and "-", and start with a letter or a digit`), "maas-east")
}

// CredentialName returns an error unless Juju takes the text as a credential's name.
func CredentialName(text string) error {
	if names.IsValidCloudCredentialName(text) {
		return nil
	}
	return invalid("credential name", text,
		errors.New(`it must be letters, digits, ".", "@", "_", "+" and "-", and start with a letter`), "deployer")
}
