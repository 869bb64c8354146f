package client

import (
	"context"
	"crypto/rand"
	"strings"

	"terraform-provider-juju/juju/canon"
)

// IdempotencyToken is a random word that is sent in a free-text field of a request to create an object. If no reply
// comes, a later run finds the object by it. The name is not enough, since somebody else may have taken that meanwhile.
type IdempotencyToken string

const tokenPrefix = "terraform-creating-"

// modelTokenKey is the model config key that Juju sets aside for users' own text.
const modelTokenKey = "extra-info"

// NewIdempotencyToken returns a token that no object carries.
func NewIdempotencyToken() IdempotencyToken {
	return IdempotencyToken(tokenPrefix + strings.ToLower(rand.Text()))
}

// ParseIdempotencyToken reports whether text is a token, and returns it as one.
func ParseIdempotencyToken(text string) (token IdempotencyToken, ok bool) {
	return IdempotencyToken(text), strings.HasPrefix(text, tokenPrefix)
}

func (token IdempotencyToken) addedTo(text string) string {
	return strings.TrimSpace(text + " " + string(token))
}

func (token IdempotencyToken) isIn(text string) bool { return strings.Contains(text, string(token)) }

// ModelByToken finds the user's own model of that name, provided that it carries the token.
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

// RemoveToken takes the token out of a new model's config. config is what the model was created with.
func (m *Model) RemoveToken(ctx context.Context, config map[string]string) error {
	if text, set := config[modelTokenKey]; set {
		return m.ChangeConfig(ctx, map[string]string{modelTokenKey: text}, nil)
	}
	return m.ChangeConfig(ctx, nil, []string{modelTokenKey})
}

// SecretByToken finds the secret whose description holds the token.
func (m *Model) SecretByToken(ctx context.Context, token IdempotencyToken) (Secret, error) {
	return findIn(ctx, m.secrets, &NotFoundError{"secret", string(token)}, func(s Secret) bool { return token.isIn(s.Info) })
}
