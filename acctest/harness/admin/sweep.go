package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/juju/juju/api"
	"github.com/juju/juju/api/base"
	"github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/usermanager"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
)

// Sweep removes the models, credentials, clouds and users whose names start
// with prefix, as far as the account may, and lists what it removed. One
// failure does not stop the rest.
func (c *Controller) Sweep(ctx context.Context, prefix string) (removed []string, err error) {
	if prefix == "" {
		return nil, errors.New("an empty prefix would remove everything")
	}
	conn, err := c.Connect("")
	if err != nil {
		return nil, err
	}
	s := &sweeper{controller: c, conn: conn, prefix: prefix}
	s.models(ctx)
	s.cloudsAndCredentials()
	if conn.ControllerAccess() == "superuser" {
		s.users()
	}
	return s.removed, errors.Join(s.failures...)
}

type sweeper struct {
	controller *Controller
	conn       api.Connection
	prefix     string

	removed  []string
	failures []error
}

func (s *sweeper) matches(name string) bool { return strings.HasPrefix(name, s.prefix) }

func (s *sweeper) succeeded(step string, err error) bool {
	if err != nil {
		s.failures = append(s.failures, fmt.Errorf("%s: %w", step, err))
	}
	return err == nil
}

func (s *sweeper) record(object string, err error) {
	if s.succeeded("removing "+object, err) {
		s.removed = append(s.removed, object)
	}
}

// models waits for them to go, since each holds on to a credential and a cloud.
func (s *sweeper) models(ctx context.Context) {
	models, err := s.controller.Models()
	if !s.succeeded("listing models", err) {
		return
	}
	models = slices.DeleteFunc(models, func(model base.UserModel) bool { return !s.matches(model.Name) })
	refusals := make([]error, len(models))
	for i, model := range models {
		if err := s.controller.DestroyModel(model.UUID); !params.IsCodeNotFound(err) && !params.IsCodeModelNotFound(err) {
			refusals[i] = err
		}
	}
	for i, model := range models {
		err := refusals[i]
		if err == nil {
			err = s.awaitRemoval(ctx, model.UUID)
		}
		s.record("model "+model.Owner+"/"+model.Name, err)
	}
}

func (s *sweeper) awaitRemoval(ctx context.Context, modelUUID string) error {
	for {
		switch _, err := s.controller.Model(modelUUID); {
		case errors.Is(err, ErrNoModel):
			return nil
		case err != nil:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func (s *sweeper) cloudsAndCredentials() {
	client := cloud.NewClient(s.conn)
	clouds, err := client.Clouds()
	if !s.succeeded("listing clouds", err) {
		return
	}
	for tag := range clouds {
		if s.matches(tag.Id()) {
			s.record("cloud "+tag.Id(), client.RemoveCloud(tag.Id()))
			continue
		}
		credentials, err := client.UserCredentials(names.NewUserTag(s.controller.Account.Username), tag)
		s.succeeded("listing credentials", err)
		for _, credential := range credentials {
			if s.matches(credential.Name()) {
				s.record("credential "+credential.Id(), client.RevokeCredential(credential, false))
			}
		}
	}
}

func (s *sweeper) users() {
	client := usermanager.NewClient(s.conn)
	users, err := s.controller.Users()
	s.succeeded("listing users", err)
	for _, user := range users {
		if s.matches(user.Username) {
			s.record("user "+user.Username, client.RemoveUser(user.Username))
		}
	}
}
