package canon

import (
	"fmt"
	"time"
)

// AutoSecretBackend is the name by which a model leaves the choice of its secret backend to Juju.
const AutoSecretBackend = "auto"

// IsBuiltInSecretBackend reports whether the name is one of Juju's own, which no added backend can have.
func IsBuiltInSecretBackend(name string) bool { return name == AutoSecretBackend || name == "internal" }

// SecretBackendName returns an error if a backend cannot be added under that name.
func SecretBackendName(name string) error {
	if name == "" || IsBuiltInSecretBackend(name) {
		return fmt.Errorf("%q cannot be the name of a secret backend: the name must not be empty, and Juju reserves \"auto\" "+
			"and \"internal\"", name)
	}
	return nil
}

// SecretBackendEqual reports whether two names choose the same backend for a model. Juju 4 answers "auto" for the
// backend that "auto" would choose.
func SecretBackendEqual(a, b string, kubernetes bool) bool {
	chosen := func(name string) string {
		switch {
		case name != AutoSecretBackend:
			return name
		case kubernetes:
			return "kubernetes"
		}
		return "internal"
	}
	return chosen(a) == chosen(b)
}

// TokenRotateInterval parses the time between two rotations of a backend's token. Zero, like "", means never.
func TokenRotateInterval(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	interval, err := time.ParseDuration(text)
	if err != nil || interval != 0 && interval < time.Hour {
		return 0, fmt.Errorf(`%q is not a duration of an hour or more, such as "48h"`, text)
	}
	return interval, nil
}

// TokenRotateIntervalEqual compares two such times.
func TokenRotateIntervalEqual(a, b string) bool { return equalBy(TokenRotateInterval, a, b) }
