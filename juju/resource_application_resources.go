package juju

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func resourceAttributes() attributes {
	return attributes{
		"resources": textMap("Pins the charm's resources, each to a revision in Charmhub, an image reference or a local file. "+
			"For an image, a file holds its `registrypath`, `username` and `password`. The others follow the charm.", optional),
		"resource_hashes": textMap("The SHA-384 of each local file in `resources`.", computed),
	}
}

// Were it sensitive, Terraform would refuse every plain output that holds a whole application.
var registryCredentials = shim.Extra{
	Name: "registry_credentials", Type: cty.Map(cty.Object(map[string]cty.Type{"username": cty.String, "password": cty.String})),
	Description: "A `username` and a `password` for the private images in `resources`, by the registry's host or by a host and a path. " +
		"Give the password through a sensitive variable or `sensitive()`, or the plan shows it.",
}

// resourceSpec adds the config's pins to the plan's, which lacks those that held already when the application was imported.
func resourceSpec(op *operation) client.ResourceSpec {
	sources := op.Config.At("resources").Map()
	maps.Copy(sources, op.State.At("resources").Map())
	return client.ResourceSpec{Sources: sources, Logins: loginsOf(op.State)}
}

func loginsOf(object shim.Value) map[string]client.RegistryLogin {
	logins := map[string]client.RegistryLogin{}
	for registry, login := range object.At("registry_credentials").Entries() {
		logins[registry] = client.RegistryLogin{Username: login.At("username").String(), Password: login.At("password").String()}
	}
	return logins
}

func planResources(ctx context.Context, op *operation) error {
	hashes, err := hashResourceFiles(op)
	if err != nil {
		return at("resources", err)
	}
	stored := op.Prior.At("resource_hashes").Map()
	op.planMap("resources", mapRules{
		equal: func(name, _, _ string) bool { return hashes[name] != "" && hashes[name] == stored[name] },
		live:  func() map[string]liveValue { return importedResourceValues(ctx, op) },
	})
	if !op.State.At("resources").Known() {
		op.Set("resource_hashes", shim.Unknown)
		return nil
	}
	planned := op.State.At("resources").Map()
	maps.DeleteFunc(hashes, func(name, _ string) bool { return planned[name] == "" })
	op.Set("resource_hashes", hashes)
	if op.Changes("resource_hashes") {
		op.SetExactly("resources", op.Config.At("resources")) // the path that is there now
	}
	return nil
}

// hashResourceFiles takes a source for a file if it is one now, was one before, or is spelled as no image is.
// Any other that is missing is the checks' to find.
func hashResourceFiles(op *operation) (map[string]string, error) {
	hashes, stored := map[string]string{}, op.Prior.At("resource_hashes").Map()
	for name, source := range op.Config.At("resources").Map() {
		_, isRevision := client.ResourceRevision(source)
		isPath := stored[name] != "" || filepath.IsAbs(source) || strings.HasPrefix(source, ".")
		if info, err := os.Stat(source); isRevision || !isPath && (err != nil || info.IsDir()) {
			continue
		}
		hash, err := client.HashFile(source)
		if err != nil && !checksSkipped() {
			return nil, fmt.Errorf("resource %q: %w", name, err)
		}
		if hash = cmp.Or(hash, stored[name]); hash != "" {
			hashes[name] = hash
		}
	}
	return hashes, nil
}

func importedResourceValues(ctx context.Context, op *operation) map[string]liveValue {
	model, err := op.storedModelAtPlan(ctx, op.Prior)
	if err != nil {
		return nil
	}
	resources, _ := model.Resources(ctx, op.Prior.At("name").String()) // without them, the plan pins them again
	spec := client.ResourceSpec{Sources: op.Config.At("resources").Map(), Logins: loginsOf(op.Config)}
	live := map[string]liveValue{}
	for name, resource := range resources {
		live[name] = liveValue{Holds: func(string) bool { return spec.Holds(name, resource) }}
	}
	return live
}

// changedResources lists the pins that were added, edited or dropped, or whose content or login changed.
func changedResources(op *operation, spec client.ResourceSpec) []string {
	set, changed := op.mapChanges("resources")
	hashes, _ := op.mapChanges("resource_hashes")
	before := client.ResourceSpec{Logins: loginsOf(op.Prior)}
	for name, source := range spec.Sources {
		if set[name] != "" || hashes[name] != "" || spec.LoginFor(source) != before.LoginFor(source) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// rememberImages notes the fingerprints of what is uploaded: Juju never shows an image's reference again.
func rememberImages(op *operation, spec client.ResourceSpec, names []string) {
	for _, name := range names {
		source, pinned := spec.Sources[name]
		if _, isRevision := client.ResourceRevision(source); !pinned || isRevision || op.State.At("resource_hashes").Map()[name] != "" {
			delete(op.Memory.Hashes, name)
		} else {
			op.rememberHash(name, spec.ImageHash(name))
		}
	}
}

func (op *operation) rememberHash(name, hash string) {
	if op.Memory.Hashes == nil {
		op.Memory.Hashes = map[string]string{}
	}
	op.Memory.Hashes[name] = hash
}

func readResources(op *operation, resources map[string]client.Resource) {
	live, hashes := map[string]liveValue{}, op.State.At("resource_hashes").Map()
	for name, source := range op.State.At("resources").Map() {
		resource, exists := resources[name]
		_, isRevision := client.ResourceRevision(source)
		switch {
		case !exists:
		case !resource.Uploaded:
			live[name] = liveValue{Text: strconv.Itoa(resource.Revision), Holds: func(string) bool {
				return client.ResourceSpec{Sources: map[string]string{name: source}}.Holds(name, resource)
			}}
		case isRevision, resource.Hash == "":
		case hashes[name] != "":
			live[name], hashes[name] = liveValue{Text: source}, resource.Hash
		case op.Memory.Hashes[name] == "": // upstream uploaded it
			op.rememberHash(name, resource.Hash)
			fallthrough
		case op.Memory.Hashes[name] == resource.Hash:
			live[name] = liveValue{Text: source}
		}
	}
	maps.DeleteFunc(hashes, func(name, _ string) bool { return !resources[name].Uploaded })
	op.Set("resource_hashes", hashes)
	if !op.importing {
		op.readMap("resources", live)
	}
}
