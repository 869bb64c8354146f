package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/juju/clock"
	"github.com/juju/juju/juju/osenv"
	"github.com/juju/mutex/v2"
	"github.com/juju/utils/v3"
	"gopkg.in/yaml.v3"

	"terraform-provider-juju/juju/canon"
)

// The keys of credentials.yaml that are not a credential's name or attribute.
const (
	defaultCredentialKey = "default-credential"
	defaultRegionKey     = "default-region"
	authTypeKey          = "auth-type"
)

// ClientCredentials returns the credentials in Juju's client store on this machine.
func ClientCredentials() CredentialStore { return credentialFile{} }

// FitsClientStore returns an error for a name or an attribute that means something else in the client store.
func FitsClientStore(name string, attributes []string) error {
	switch {
	case name == defaultCredentialKey, name == defaultRegionKey:
		return fmt.Errorf("the Juju client store cannot hold a credential named %q", name)
	case slices.Contains(attributes, authTypeKey):
		return fmt.Errorf("the Juju client store cannot hold an attribute named %q; set auth_type", authTypeKey)
	}
	return nil
}

type credentialFile struct{}

// credentialDocument holds as nodes whatever is not being changed, so that it is written back as it was read.
type credentialDocument struct {
	Clouds map[string]map[string]yaml.Node `yaml:"credentials"`
	Others map[string]yaml.Node            `yaml:",inline"`
}

func (credentialFile) path() string { return osenv.JujuXDGDataHomePath("credentials.yaml") }

func (f credentialFile) damaged(cause error) error {
	return fmt.Errorf("%s is not a valid credentials file (%s)", f.path(), canon.YAMLFault(cause))
}

// load needs no lock, since every writer replaces the file whole.
func (f credentialFile) load() (credentialDocument, error) {
	var document credentialDocument
	content, err := os.ReadFile(f.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return document, err
	}
	if err := yaml.Unmarshal(content, &document); err != nil {
		return document, f.damaged(err)
	}
	return document, nil
}

func (f credentialFile) Get(_ context.Context, name CredentialName) (Credential, error) {
	document, err := f.load()
	if err != nil {
		return Credential{}, err
	}
	entry, ok := document.Clouds[name.Cloud][name.Name]
	if !ok {
		return Credential{}, &GoneError{"client credential", name.Name}
	}
	var attributes map[string]string
	if err := entry.Decode(&attributes); err != nil {
		return Credential{}, f.damaged(err)
	}
	authType := attributes[authTypeKey]
	delete(attributes, authTypeKey)
	return Credential{authType, attributes}, nil
}

func (f credentialFile) Add(ctx context.Context, name CredentialName, credential Credential) error {
	return f.edit(ctx, name.Cloud, func(entries map[string]yaml.Node) error {
		if _, taken := entries[name.Name]; taken {
			return &TakenError{"client credential", name.Name, name.ID(true, false)}
		}
		entries[name.Name] = credentialNode(credential)
		return nil
	})
}

func (f credentialFile) Put(ctx context.Context, name CredentialName, credential Credential) error {
	return f.edit(ctx, name.Cloud, func(entries map[string]yaml.Node) error {
		entries[name.Name] = credentialNode(credential)
		return nil
	})
}

func (f credentialFile) Remove(ctx context.Context, name CredentialName) error {
	if _, err := f.Get(ctx, name); IsGone(err) {
		return nil
	}
	return f.edit(ctx, name.Cloud, func(entries map[string]yaml.Node) error {
		delete(entries, name.Name)
		if entries[defaultCredentialKey].Value == name.Name {
			delete(entries, defaultCredentialKey)
		}
		return nil
	})
}

// credentialNode quotes everything, since Juju's older parser takes more words for numbers and booleans.
func credentialNode(credential Credential) yaml.Node {
	quoted := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	node := yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{quoted(authTypeKey), quoted(credential.AuthType)}}
	for _, key := range slices.Sorted(maps.Keys(credential.Attributes)) {
		node.Content = append(node.Content, quoted(key), quoted(credential.Attributes[key]))
	}
	return node
}

// edit changes one cloud's entries while it holds the store's lock.
func (f credentialFile) edit(ctx context.Context, cloud string, change func(map[string]yaml.Node) error) error {
	lock, err := mutex.Acquire(mutex.Spec{Name: storeLockName(), Clock: clock.WallClock, Delay: 20 * time.Millisecond, Cancel: ctx.Done()})
	if err != nil {
		return fmt.Errorf("waiting for another program to finish with Juju's client store: %w", cmp.Or(ctx.Err(), err))
	}
	defer lock.Release()
	document, err := f.load()
	if err != nil {
		return err
	}
	clouds, entries := map[string]map[string]yaml.Node{}, map[string]yaml.Node{}
	maps.Copy(clouds, document.Clouds)
	maps.Copy(entries, clouds[cloud])
	if err := change(entries); err != nil {
		return err
	}
	if clouds[cloud] = entries; len(entries) == 0 {
		delete(clouds, cloud)
	}
	document.Clouds = clouds
	return f.save(document)
}

func (f credentialFile) save(document credentialDocument) error {
	content, err := yaml.Marshal(document)
	if err != nil || yaml.Unmarshal(content, new(credentialDocument)) != nil {
		return fmt.Errorf("%s cannot be rewritten without damage; if it uses YAML anchors, spell them out", f.path())
	}
	path := f.path()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return utils.AtomicWriteFile(path, content, 0o600)
}

// storeLockName is the name that Juju's CLI derives, which encodes the digest twice.
func storeLockName() string {
	digest := sha256.Sum256([]byte(osenv.JujuXDGDataHomePath("controllers.yaml")))
	return "store-lock-" + hex.EncodeToString([]byte(hex.EncodeToString(digest[:4])))
}
