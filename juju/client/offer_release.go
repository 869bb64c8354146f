package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/client/transport"
)

// Several Terraform states may have integrations with one consumed offer, and Juju removes a consumed offer together with
// whatever relations it has by then. So a run that is about to remove one ("release" it) says so in a model annotation
// before it looks for relations. A run that has created a relation looks for such annotations afterwards. Whichever of the
// two comes second sees the other.

// releasingAnnotation starts the key of an announcement, which ends in a random word. Its value is the offer's local name.
const releasingAnnotation = ownAnnotationPrefix + "releasing-"

// errOfferReleased says that the offer has to be consumed and related to again.
var errOfferReleased = errors.New("another Terraform run has removed the consumed offer")

// releaseOffer removes a consumed offer if this provider added it and nothing uses it.
func (m *Model) releaseOffer(ctx context.Context, alias string) error {
	unlock, err := m.client.locks.Lock(ctx, "the consumed offers of model", m.UUID)
	if err != nil {
		return err
	}
	defer unlock()
	if m.consumed.inUse(alias) {
		return nil
	}
	status, err := m.Status(ctx)
	if err != nil || len(status.RelationsOf(alias)) > 0 {
		return err
	}
	annotations, err := m.annotationsOf(ctx, m.tag())
	if err != nil || annotations[consumedAnnotation(alias)] == "" {
		return err
	}
	announcement := releasingAnnotation + strings.ToLower(rand.Text())
	if err := m.ChangeAnnotations(ctx, map[string]string{announcement: alias}, nil); err != nil {
		return err
	}
	if status, err = m.status.Fresh(ctx); err != nil {
		return err
	}
	if len(status.RelationsOf(alias)) > 0 {
		return m.ChangeAnnotations(ctx, nil, []string{announcement})
	}
	err = m.removeConsumed(ctx, alias, status.isDeadOffer(alias))
	if _, relatedSince := errors.AsType[*UnshownLossError](err); relatedSince {
		return m.ChangeAnnotations(ctx, nil, []string{announcement})
	}
	if err != nil {
		return fmt.Errorf("removing consumed offer %q: %w", alias, err)
	}
	return m.ChangeAnnotations(ctx, nil, []string{announcement, consumedAnnotation(alias)})
}

// annotationsAfterReleases reads the model's annotations once no release of a matching offer is announced, and reports
// whether one was. It removes an announcement that outlasts a retryWindow, since the run that made it may have been killed.
func (m *Model) annotationsAfterReleases(
	ctx context.Context, matches func(alias string) bool,
) (annotations map[string]string, waited bool, err error) {
	window := newRetryWindow()
	err = transport.Poll(ctx, func() (done bool, waitingFor string, err error) {
		annotations, err = m.annotationsOf(ctx, m.tag())
		var announced []string
		for key, alias := range annotations {
			if strings.HasPrefix(key, releasingAnnotation) && matches(alias) {
				announced, waited = append(announced, key), true
			}
		}
		if len(announced) > 0 && window.expired() {
			return true, "", m.ChangeAnnotations(ctx, nil, announced)
		}
		return len(announced) == 0, "another Terraform run to remove a consumed offer", err
	})
	return annotations, waited, err
}

// awaitOtherReleases returns errOfferReleased if another run takes a new relation away with the consumed offer.
func (m *Model) awaitOtherReleases(ctx context.Context, alias string, relation Relation) error {
	annotations, waited, err := m.annotationsAfterReleases(ctx, func(releasing string) bool { return releasing == alias })
	if err != nil || !waited && annotations[consumedAnnotation(alias)] != "" {
		return err
	}
	status, err := m.status.Fresh(ctx)
	if err != nil || status.isConsumed(alias) && status.hasRelation(relation) {
		return err
	}
	m.consumed.forget(alias)
	return errOfferReleased
}

// requireConsumed returns errOfferReleased if the model no longer has the consumed offer.
func (m *Model) requireConsumed(ctx context.Context, alias string) error {
	status, err := m.status.Fresh(ctx)
	if err != nil || status.isConsumed(alias) {
		return err
	}
	m.consumed.forget(alias)
	return errOfferReleased
}

func (s *Status) isConsumed(alias string) bool {
	remote, exists := s.full.RemoteApplications[alias]
	return exists && !isDying(remote.Life)
}

// removeConsumed removes a consumed offer that has no relations, or a dead one, whose relations are broken for good.
func (m *Model) removeConsumed(ctx context.Context, alias string, dead bool) (err error) {
	m.consumed.forget(alias)
	target, how := Target{consumedOffer: alias}, Removal{Force: dead, NoWait: true}
	if dead {
		if how.Shown, err = m.LossOf(ctx, target); err != nil {
			return err
		}
	}
	permit, err := m.gate(ctx, target, how)
	if err == nil {
		err = permit.destroyConsumedOffer(ctx, alias)
	}
	if err != nil {
		return err
	}
	return m.awaitConsumedGone(ctx, alias)
}

// awaitConsumedGone waits for a consumed offer that is being removed. A live one of that name has been consumed since.
func (m *Model) awaitConsumedGone(ctx context.Context, alias string) error {
	return m.status.Await(ctx, func(status *Status) (bool, string, error) {
		_, exists := status.full.RemoteApplications[alias]
		gone := !exists || status.isConsumed(alias) && !status.isDeadOffer(alias)
		return gone, fmt.Sprintf("consumed offer %q to be removed", alias), nil
	})
}
