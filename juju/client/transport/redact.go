package transport

import (
	"slices"
	"strconv"
	"strings"
)

// Shorter secrets are left in a message. Hiding "3" would only garble it, and hiding a login's
// password "password" in Juju's "invalid entity name or password" would give that password away.
const (
	shortestRedacted      = 4
	shortestRedactedLogin = 9
)

type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }

// RedactError hides secrets in the text of err, since a server may quote what it refuses. The error keeps its Kind.
func RedactError(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	return &redactedError{redact(err.Error(), shortestRedacted, secrets...), err}
}

func redact(text string, shortest int, secrets ...string) string {
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if secret = strings.TrimSpace(secret); len(secret) >= shortest {
			quoted := strconv.Quote(secret)
			text = strings.NewReplacer(secret, hidden, quoted[1:len(quoted)-1], hidden).Replace(text)
		}
	}
	return text
}
