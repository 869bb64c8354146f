package canon

import (
	"errors"

	"github.com/juju/juju/core/secrets"
)

// SecretID returns the bare ID of a secret, given that ID or a secret: URI. Its
// error leaves the text out, which may be a secret's value put in the wrong place.
func SecretID(text string) (string, error) {
	uri, err := secrets.ParseURI(text)
	if err != nil {
		return "", errors.New(`not a secret's ID or URI; valid examples are "coj8mulh8b41e8nv6p90" and "secret:coj8mulh8b41e8nv6p90"`)
	}
	return uri.ID, nil
}

// SecretURI returns the URI by which charms refer to the secret with that ID.
func SecretURI(id string) string { return secrets.SecretScheme + ":" + id }
