package client

import (
	"context"
	"crypto/rand"
	"strings"

	"terraform-provider-juju/juju/canon"
)

// Mark is a random word that goes out with the request for a new object, in a
// field of free text. If no answer ever comes, it proves to a later run which object
// that request made. A name cannot: somebody else may have taken it since.
type Mark string

const markPrefix = "terraform-creating-"

// modelMarkKey is the model config key that Juju sets aside for users' own text.
const modelMarkKey = "extra-info"

// NewMark returns a mark that no object bears.
func NewMark() Mark { return Mark(markPrefix + strings.ToLower(rand.Text())) }

// ParseMark is not ok for any text but a mark.
func ParseMark(text string) (mark Mark, ok bool) {
	return Mark(text), strings.HasPrefix(text, markPrefix)
}

func (mark Mark) addedTo(text string) string { return strings.TrimSpace(text + " " + string(mark)) }

func (mark Mark) isIn(text string) bool { return strings.Contains(text, string(mark)) }

// MarkedModel finds the user's own model of that name, provided that it bears the mark.
func (c *Client) MarkedModel(ctx context.Context, name string, mark Mark) (*Model, error) {
	m, err := c.OwnModel(ctx, name)
	if err != nil {
		return nil, err
	}
	if m != nil {
		config, err := m.config.Fresh(ctx)
		if err != nil {
			return nil, err
		}
		if mark.isIn(canon.FormatValue(config[modelMarkKey].Value)) {
			return m, nil
		}
	}
	return nil, &GoneError{"model", name}
}

// Unmark leaves a new model with the config that it was asked for with.
func (m *Model) Unmark(ctx context.Context, config map[string]string) error {
	if text, set := config[modelMarkKey]; set {
		return m.ChangeConfig(ctx, map[string]string{modelMarkKey: text}, nil)
	}
	return m.ChangeConfig(ctx, nil, []string{modelMarkKey})
}

// MarkedSecret finds the secret whose description bears the mark.
func (m *Model) MarkedSecret(ctx context.Context, mark Mark) (Secret, error) {
	return findIn(ctx, m.secrets, &GoneError{"secret", string(mark)}, func(s Secret) bool { return mark.isIn(s.Info) })
}
