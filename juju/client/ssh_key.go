package client

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/utils/v3/ssh"
	cryptossh "golang.org/x/crypto/ssh"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// ErrLastSSHKey says that a key stays, because Juju leaves no model without one.
var ErrLastSSHKey = errors.New("it is the model's last SSH key, which Juju does not remove")

// SSHKey is a public key that may log in to a model's machines.
type SSHKey struct{ Line, Fingerprint string }

// ParseSSHKey reads one line of an authorized_keys file.
func ParseSSHKey(line string) (SSHKey, error) {
	fingerprint, err := canon.SSHKeyFingerprint(line)
	if err == nil && fingerprint == "" {
		err = errors.New("the SSH public key is empty")
	}
	return SSHKey{strings.TrimSpace(line), fingerprint}, err
}

// SSHKeyID returns the ID by which a key of the model is imported.
func (m ModelIdentity) SSHKeyID(key SSHKey) string { return "sshkey:" + m.UUID + ":" + key.Fingerprint }

// keyUser fills a field of every call. Juju ignores it: keys are the whole model's or, with UserSSHKeys, the caller's.
const keyUser = "admin"

func (m *Model) fetchSSHKeys(ctx context.Context) (keys []SSHKey, err error) {
	args := params.ListSSHKeys{Entities: entities(keyUser), Mode: ssh.FullKeys}
	item, err := readOne(ctx, m.session, "KeyManager", "ListKeys", args,
		func(r params.StringsResult) *params.Error { return r.Error })
	for _, line := range item.Result {
		if key, err := ParseSSHKey(line); err == nil { // Juju lists what it cannot parse too
			keys = append(keys, key)
		}
	}
	return keys, m.notFoundIfModelGone(ctx, err)
}

// SSHKey finds a key by its fingerprint, or else by its comment.
func (m *Model) SSHKey(ctx context.Context, identifier string) (SSHKey, error) {
	keys, err := m.sshKeys.Containing(ctx, func(keys []SSHKey) bool {
		return slices.ContainsFunc(keys, func(key SSHKey) bool { return key.Fingerprint == identifier })
	})
	if err != nil {
		return SSHKey{}, err
	}
	var commented []SSHKey
	for _, key := range keys {
		switch identifier {
		case key.Fingerprint:
			return key, nil
		case canon.SSHKeyComment(key.Line):
			commented = append(commented, key)
		}
	}
	switch len(commented) {
	case 0:
		return SSHKey{}, &NotFoundError{"SSH key", identifier}
	case 1:
		return commented[0], nil
	}
	var fingerprints []string
	for _, key := range commented {
		fingerprints = append(fingerprints, key.Fingerprint)
	}
	slices.Sort(fingerprints)
	return SSHKey{}, fmt.Errorf("several keys have the comment %q: use one of the fingerprints %s",
		identifier, strings.Join(fingerprints, ", "))
}

// changeSSHKeys runs one change at a time: Juju rewrites the whole list for each, so overlapping ones would lose keys.
func (m *Model) changeSSHKeys(ctx context.Context, change func() error) error {
	release, err := m.client.locks.Lock(ctx, m.sshKeyList())
	if err != nil {
		return err
	}
	defer release()
	return change()
}

func (m *Model) sshKeyList() string { return "the SSH keys of model " + m.UUID }

// lastKeyLeft is the entry in grantedThisRun for a key that this run could not remove because it was the model's last.
const lastKeyLeft = "the last key"

// leftKeyAnnotation is the model annotation that tells later runs the fingerprint of such a key.
const leftKeyAnnotation = ownAnnotationPrefix + "left-ssh-key"

// IsLeftSSHKey reports whether RemoveSSHKey had to leave this key, so that AddSSHKey would take it over.
func (m *Model) IsLeftSSHKey(ctx context.Context, key SSHKey) (bool, error) {
	annotations, err := m.annotationsOf(ctx, m.tag())
	return annotations[leftKeyAnnotation] == key.Fingerprint, err
}

// AddSSHKey adds a key, and returns an AlreadyExistsError if the model has it, unless RemoveSSHKey had to leave it. If
// this run failed to remove another key because it was the model's last, it removes that key now.
func (m *Model) AddSSHKey(ctx context.Context, key SSHKey) error {
	object := uniqueObject{&AlreadyExistsError{"SSH key", key.Fingerprint, m.SSHKeyID(key)}, func(ctx context.Context) error {
		_, err := m.SSHKey(ctx, key.Fingerprint)
		return err
	}}
	return m.changeSSHKeys(ctx, func() error {
		left, parseErr := ParseSSHKey(m.client.grantedThisRun.get(m.sshKeyList(), lastKeyLeft))
		err := m.client.createUnique(ctx, m.session, object, key.add)
		if errors.Is(err, object.taken) {
			if isLeft, lookErr := m.IsLeftSSHKey(ctx, key); !isLeft {
				return cmp.Or(lookErr, err)
			}
			if err = m.swapSSHKey(ctx, key, key); err == nil {
				err = m.ChangeAnnotations(ctx, nil, []string{leftKeyAnnotation})
			}
		}
		if err == nil {
			if err = m.verifySSHKey(ctx, key); IsUnanswered(err) {
				err = &UnconfirmedError{err} // The key is there, so it must reach the state.
			}
		}
		if err != nil {
			return err
		}
		m.client.grantedThisRun.add(m.sshKeyList(), key.Fingerprint, key.Line)
		if parseErr == nil {
			_ = m.releaseSSHKey(ctx, left) // its own resource has warned that it may stay
		}
		return nil
	})
}

func (k SSHKey) add(conn *transport.Conn) error {
	return callItems(conn, "KeyManager", "AddKeys", params.ModifyUserSSHKeys{User: keyUser, Keys: []string{k.Line}})
}

// SwapSSHKey puts one key in place of another. The new one comes first, so that nobody is locked out.
func (m *Model) SwapSSHKey(ctx context.Context, old, key SSHKey) error {
	return m.changeSSHKeys(ctx, func() error { return m.swapSSHKey(ctx, old, key) })
}

func (m *Model) swapSSHKey(ctx context.Context, old, key SSHKey) error {
	// Juju cannot edit a key's comment or options.
	present, err := m.SSHKey(ctx, key.Fingerprint)
	if err == nil && !canon.SSHKeyEqual(present.Line, key.Line) {
		if err = m.deleteSSHKey(ctx, present); errors.Is(err, ErrLastSSHKey) {
			err = m.besideSpareKey(ctx, func() error {
				if err := m.deleteSSHKey(ctx, present); err != nil {
					return err
				}
				return m.ensureSSHKey(ctx, key)
			})
		}
	}
	if err != nil && !IsNotFound(err) {
		return err
	}
	if err := m.ensureSSHKey(ctx, key); err != nil {
		return err
	}
	if err := m.verifySSHKey(ctx, key); err != nil {
		return err
	}
	m.client.grantedThisRun.add(m.sshKeyList(), key.Fingerprint, key.Line)
	return m.releaseSSHKey(ctx, old)
}

func (m *Model) ensureSSHKey(ctx context.Context, key SSHKey) error {
	if err := m.session.Write(ctx, key.add); !transport.Is(err, transport.AlreadyExists) {
		return err
	}
	return nil
}

// SSHKeyHolds reports whether a key that Juju lists is the wanted one. Where keys belong to a user, a key has one comment
// in all models, so the comment is not this model's to choose.
func (m *Model) SSHKeyHolds(ctx context.Context, listed, wanted SSHKey) (bool, error) {
	ofUser, err := m.Can(ctx, transport.UserSSHKeys)
	return canon.SSHKeyEqual(listed.Line, wanted.Line) || ofUser && canon.SSHKeySameAccess(listed.Line, wanted.Line), err
}

// verifySSHKey follows the adding of a key that belongs to a user. Juju keeps the line with which the user first added it
// to any model, and drops that line only when the key is removed from the last model that has it.
func (m *Model) verifySSHKey(ctx context.Context, key SSHKey) error {
	if ofUser, err := m.Can(ctx, transport.UserSSHKeys); err != nil || !ofUser {
		return err
	}
	listed, err := m.SSHKey(ctx, key.Fingerprint)
	if err != nil || canon.SSHKeyEqual(listed.Line, key.Line) {
		return err
	}
	// The line may be left over from a model that is gone.
	if err := m.deleteSSHKey(ctx, key); err != nil {
		return err
	}
	if err := m.ensureSSHKey(ctx, key); err != nil {
		return err
	}
	if listed, err = m.SSHKey(ctx, key.Fingerprint); err != nil || canon.SSHKeySameAccess(listed.Line, key.Line) {
		return err
	}
	return cmp.Or(m.deleteSSHKey(ctx, key), errors.New("another model has this key for the same Juju user, with other "+
		"authorized_keys options. This controller keeps one set of options for each key across all models, so this model is left "+
		"without the key. Use the same options, or another key"))
}

// besideSpareKey lets change remove the model's last key, by giving the model a temporary one. Nobody can log in with that
// one, since its private half is never kept.
func (m *Model) besideSpareKey(ctx context.Context, change func() error) error {
	public, _, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	encoded, err := cryptossh.NewPublicKey(public)
	if err != nil {
		return err
	}
	spare, err := ParseSSHKey(strings.TrimSpace(string(cryptossh.MarshalAuthorizedKey(encoded))) + " terraform-spare-key")
	if err != nil {
		return err
	}
	if err := m.ensureSSHKey(ctx, spare); err != nil {
		return err
	}
	return cmp.Or(change(), m.deleteSSHKey(ctx, spare))
}

// RemoveSSHKey removes a key, if the model has it.
func (m *Model) RemoveSSHKey(ctx context.Context, key SSHKey) error {
	return m.changeSSHKeys(ctx, func() error {
		err := m.releaseSSHKey(ctx, key)
		if !errors.Is(err, ErrLastSSHKey) {
			return err
		}
		m.client.grantedThisRun.add(m.sshKeyList(), lastKeyLeft, key.Line)
		return cmp.Or(m.ChangeAnnotations(ctx, map[string]string{leftKeyAnnotation: key.Fingerprint}, nil), err)
	})
}

func (m *Model) releaseSSHKey(ctx context.Context, key SSHKey) error {
	if m.client.grantedThisRun.get(m.sshKeyList(), key.Fingerprint) != "" {
		return nil
	}
	if _, err := m.SSHKey(ctx, key.Fingerprint); err != nil {
		return ignoreNotFound(err)
	}
	return m.deleteSSHKey(ctx, key)
}

func (m *Model) deleteSSHKey(ctx context.Context, key SSHKey) error {
	err := m.session.Write(ctx, func(conn *transport.Conn) error {
		fingerprint := key.Fingerprint
		if conn.Can(transport.UserSSHKeys) { // such a controller answers an MD5 fingerprint with success, and removes nothing
			fingerprint = canon.SSHKeySHA256(key.Line)
		}
		return callItems(conn, "KeyManager", "DeleteKeys", params.ModifyUserSSHKeys{User: keyUser, Keys: []string{fingerprint}})
	})
	if transport.Is(err, transport.InUse) {
		return ErrLastSSHKey
	}
	return ignoreNotFound(err)
}
