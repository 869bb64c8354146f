package clientstore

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
	"terraform-provider-juju/juju/client/localfile"
)

// The keys of credentials.yaml that are not a credential's name or attribute.
const (
	defaultCredentialKey = "default-credential"
	defaultRegionKey     = "default-region"
	authTypeKey          = "auth-type"
)

// Credential is an entry of credentials.yaml.
type Credential struct {
	AuthType   string
	Attributes map[string]string
}

// The errors about a credential's name.
var (
	ErrNotFound      = errors.New("the client store has no such credential")
	ErrAlreadyExists = errors.New("the client store already has a credential of that name")
)

// CheckCredential returns an error for a name or an attribute that means something else in the client store.
func CheckCredential(name string, attributes []string) error {
	switch {
	case name == defaultCredentialKey, name == defaultRegionKey:
		return fmt.Errorf("the Juju client store cannot hold a credential named %q", name)
	case slices.Contains(attributes, authTypeKey):
		return fmt.Errorf("the Juju client store cannot hold an attribute named %q; set auth_type", authTypeKey)
	}
	return nil
}

// credentialDocument holds as nodes whatever is not being changed, so that it is written back as it was read.
type credentialDocument struct {
	Clouds map[string]map[string]yaml.Node `yaml:"credentials"`
	Others map[string]yaml.Node            `yaml:",inline"`
}

func credentialsPath() string { return osenv.JujuXDGDataHomePath("credentials.yaml") }

func damaged(cause error) error {
	return fmt.Errorf("%s is not a valid credentials file (%s)", credentialsPath(), canon.YAMLFault(cause))
}

// load needs no lock, since every writer replaces the file whole.
func load() (credentialDocument, error) {
	var document credentialDocument
	content, err := localfile.Small.Read(credentialsPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return document, err
	}
	if err := yaml.Unmarshal(content, &document); err != nil {
		return document, damaged(err)
	}
	return document, nil
}

// GetCredential reads a credential, or returns ErrNotFound.
func GetCredential(cloud, name string) (Credential, error) {
	document, err := load()
	if err != nil {
		return Credential{}, err
	}
	entry, ok := document.Clouds[cloud][name]
	if !ok {
		return Credential{}, ErrNotFound
	}
	var attributes map[string]string
	if err := entry.Decode(&attributes); err != nil {
		return Credential{}, damaged(err)
	}
	authType := attributes[authTypeKey]
	delete(attributes, authTypeKey)
	return Credential{authType, attributes}, nil
}

// AddCredential stores a new credential, or returns ErrAlreadyExists.
func AddCredential(ctx context.Context, cloud, name string, credential Credential) error {
	return edit(ctx, cloud, func(entries map[string]yaml.Node) error {
		if _, taken := entries[name]; taken {
			return ErrAlreadyExists
		}
		entries[name] = credentialNode(credential)
		return nil
	})
}

// PutCredential stores a credential, replacing any of that name.
func PutCredential(ctx context.Context, cloud, name string, credential Credential) error {
	return edit(ctx, cloud, func(entries map[string]yaml.Node) error {
		entries[name] = credentialNode(credential)
		return nil
	})
}

// RemoveCredential removes a credential, if it is there.
func RemoveCredential(ctx context.Context, cloud, name string) error {
	if _, err := GetCredential(cloud, name); errors.Is(err, ErrNotFound) {
		return nil
	}
	return edit(ctx, cloud, func(entries map[string]yaml.Node) error {
		delete(entries, name)
		if entries[defaultCredentialKey].Value == name {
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
func edit(ctx context.Context, cloud string, change func(map[string]yaml.Node) error) error {
	lock, err := mutex.Acquire(mutex.Spec{
		Name: storeLockName(), Clock: clock.WallClock, Delay: 20 * time.Millisecond, Cancel: ctx.Done(),
	})
	if err != nil {
		return fmt.Errorf("waiting for another program to finish with Juju's client store: %w", cmp.Or(ctx.Err(), err))
	}
	defer lock.Release()
	document, err := load()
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
	return save(document)
}

func save(document credentialDocument) error {
	content, err := yaml.Marshal(document)
	if err != nil || yaml.Unmarshal(content, new(credentialDocument)) != nil {
		return fmt.Errorf("%s cannot be rewritten without damage; if it uses YAML anchors, spell them out", credentialsPath())
	}
	path := credentialsPath()
	if err := localfile.Small.Check(uint64(len(content))); err != nil {
		return fmt.Errorf("%s is left as it was, since with this change %w", path, err)
	}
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
