package client

import (
	"slices"
	"strconv"
	"strings"
)

// shortestConcealed spares values such as "3", whose blanking would only garble a message.
const shortestConcealed = 4

type concealedError struct {
	text  string
	cause error
}

func (e *concealedError) Error() string { return e.text }
func (e *concealedError) Unwrap() error { return e.cause }

// conceal blanks secrets in the text of err, since a server may quote what it refuses.
func conceal(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if secret = strings.TrimSpace(secret); len(secret) >= shortestConcealed {
			quoted := strconv.Quote(secret)
			text = strings.NewReplacer(secret, "(hidden)", quoted[1:len(quoted)-1], "(hidden)").Replace(text)
		}
	}
	return &concealedError{text, err}
}
