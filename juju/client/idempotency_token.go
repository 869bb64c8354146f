package client

import (
	"context"
	"crypto/rand"
	"strings"

	"terraform-provider-juju/juju/canon"
)

// IdempotencyToken is a random word that goes out with the request for a new object, in a
// field of free text. If no answer ever comes, it proves to a later run which object
// that request made. A name cannot: somebody else may have taken it since.
type IdempotencyToken string

const tokenPrefix = "terraform-creating-"

// modelTokenKey is the model config key that Juju sets aside for users' own text.
const modelTokenKey = "extra-info"

// NewIdempotencyToken returns a mark that no object bears.
func NewIdempotencyToken() IdempotencyToken {
	return IdempotencyToken(tokenPrefix + strings.ToLower(rand.Text()))
}

// ParseIdempotencyToken is not ok for any text but a mark.
func ParseIdempotencyToken(text string) (token IdempotencyToken, ok bool) {
	return IdempotencyToken(text), strings.HasPrefix(text, tokenPrefix)
}

func (token IdempotencyToken) addedTo(text string) string {
	return strings.TrimSpace(text + " " + string(token))
}

func (token IdempotencyToken) isIn(text string) bool { return strings.Contains(text, string(token)) }

// ModelByToken finds the user's own model of that name, provided that it bears the mark.
func (c *Client) ModelByToken(ctx context.Context, name string, token IdempotencyToken) (*Model, error) {
	m, err := c.OwnModel(ctx, name)
	if err != nil {
		return nil, err
	}
	if m != nil {
		config, err := m.config.Fresh(ctx)
		if err != nil {
			return nil, err
		}
		if token.isIn(canon.FormatValue(config[modelTokenKey].Value)) {
			return m, nil
		}
	}
	return nil, &NotFoundError{"model", name}
}

// RemoveToken leaves a new model with the config that it was asked for with.
func (m *Model) RemoveToken(ctx context.Context, config map[string]string) error {
	if text, set := config[modelTokenKey]; set {
		return m.ChangeConfig(ctx, map[string]string{modelTokenKey: text}, nil)
	}
	return m.ChangeConfig(ctx, nil, []string{modelTokenKey})
}

// SecretByToken finds the secret whose description bears the mark.
func (m *Model) SecretByToken(ctx context.Context, token IdempotencyToken) (Secret, error) {
	return findIn(ctx, m.secrets, &NotFoundError{"secret", string(token)}, func(s Secret) bool { return token.isIn(s.Info) })
}
