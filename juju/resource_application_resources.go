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
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// It is not Sensitive, or Terraform would refuse every output that holds a whole application and is not marked sensitive itself.
var registryCredentials = shim.ProtocolAttribute{
	Name: "registry_credentials", Optional: true,
	Type: cty.Map(cty.Object(map[string]cty.Type{"username": cty.String, "password": cty.String})),
	Description: "A `username` and a `password` for each private registry that the images in `resources` come from. The key " +
		"is the registry's host, or its host and a path, such as `registry.example.com/team`. This attribute is not marked " +
		"sensitive, so pass the password in a sensitive variable or through `sensitive()`. Otherwise the plan shows it.",
}

// resourceSpec takes the pins from the configuration as well as from the planned
// state, which lacks those that already held when the application was imported.
func resourceSpec(op *lifecycle.Operation) client.ResourceSpec {
	sources := op.Config.At("resources").Map()
	maps.Copy(sources, op.NewState.At("resources").Map())
	return client.ResourceSpec{Sources: sources, Logins: loginsOf(op.NewState), Imported: op.Unclaimed("resources")}
}

func loginsOf(object shim.Value) map[string]client.RegistryLogin {
	logins := map[string]client.RegistryLogin{}
	for registry, login := range object.At("registry_credentials").Entries() {
		logins[registry] = client.RegistryLogin{
			Username: login.At("username").AsString(), Password: login.At("password").AsString(),
		}
	}
	return logins
}

func planResources(ctx context.Context, op *lifecycle.Operation) error {
	hashes, err := hashResourceFiles(op)
	if err != nil {
		return lifecycle.AttributeError("resources", err)
	}
	stored := op.PriorState.At("resource_hashes").Map()
	releaseImportedPins(op)
	op.PlanMap("resources", lifecycle.MapRules{
		Equal: func(name, _, _ string) bool { return hashes[name] != "" && hashes[name] == stored[name] },
		Live:  func() map[string]lifecycle.RemoteValue { return importedResourceValues(ctx, op) },
	})
	if !op.NewState.At("resources").IsWhollyKnown() {
		op.Set("resource_hashes", shim.Unknown)
		return nil
	}
	warnOfImportedPins(op)
	planned := op.NewState.At("resources").Map()
	maps.DeleteFunc(hashes, func(name, _ string) bool { return planned[name] == "" })
	op.Set("resource_hashes", hashes)
	if op.HasChange("resource_hashes") {
		op.PlanMapAsWritten("resources") // the path that is there now
	}
	return nil
}

// hashResourceFiles hashes the sources that are files. Since "name" may be a file or an image, a source counts as
// a file if it exists, was a file before, or starts with "/" or ".". checkResources finds any other file that is missing.
func hashResourceFiles(op *lifecycle.Operation) (map[string]string, error) {
	hashes, stored := map[string]string{}, op.PriorState.At("resource_hashes").Map()
	for name, source := range op.Config.At("resources").Map() {
		_, isRevision := client.ResourceRevision(source)
		isPath := stored[name] != "" || filepath.IsAbs(source) || strings.HasPrefix(source, ".")
		info, err := os.Stat(source)
		isFile := isPath || err == nil && !info.IsDir()
		if isRevision || !isFile {
			continue
		}
		hash, err := client.HashFile(source)
		if err != nil && !lifecycle.ChecksSkipped() {
			return nil, fmt.Errorf("resource %q: %w", name, err)
		}
		if hash = cmp.Or(hash, stored[name]); hash != "" {
			hashes[name] = hash
		}
	}
	return hashes, nil
}

func importedResourceValues(ctx context.Context, op *lifecycle.Operation) map[string]lifecycle.RemoteValue {
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return nil
	}
	resources, _ := model.Resources(ctx, op.PriorState.At("name").AsString()) // without them, the plan pins them again
	spec := client.ResourceSpec{Sources: op.Config.At("resources").Map(), Logins: loginsOf(op.Config)}
	live := map[string]lifecycle.RemoteValue{}
	for name, resource := range resources {
		live[name] = lifecycle.RemoteValue{Holds: func(string) bool { return spec.Holds(name, resource) }}
	}
	return live
}

// changedResources lists the pins that were added, edited or dropped, or whose content or login changed.
func changedResources(op *lifecycle.Operation, spec client.ResourceSpec) []string {
	set, changed := op.MapChanges("resources")
	hashes, _ := op.MapChanges("resource_hashes")
	before := client.ResourceSpec{Logins: loginsOf(op.PriorState)}
	for name, source := range spec.Sources {
		if set[name] != "" || hashes[name] != "" || spec.LoginFor(source) != before.LoginFor(source) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// imageHashesKey holds a fingerprint of each image reference that was uploaded, by the resource's name.
// Juju never shows the reference again, so this is how Read notices that somebody uploaded another.
const imageHashesKey shim.PrivateKey[map[string]string] = "hashes"

// setImageHash records one fingerprint, or forgets it if hash is "".
func setImageHash(op *lifecycle.Operation, name, hash string) {
	hashes := map[string]string{}
	maps.Copy(hashes, imageHashesKey.Get(op.Request))
	if hashes[name] = hash; hash == "" {
		delete(hashes, name)
	}
	imageHashesKey.Set(op.Request, hashes)
}

func rememberImages(op *lifecycle.Operation, spec client.ResourceSpec, names []string) {
	for _, name := range names {
		source, pinned := spec.Sources[name]
		_, isRevision := client.ResourceRevision(source)
		isFile := op.NewState.At("resource_hashes").Map()[name] != ""
		if pinned && !isRevision && !isFile {
			setImageHash(op, name, spec.ImageHash(name))
		} else {
			setImageHash(op, name, "")
		}
	}
}

func readResources(op *lifecycle.Operation, resources map[string]client.Resource) {
	live, hashes := map[string]lifecycle.RemoteValue{}, op.NewState.At("resource_hashes").Map()
	for name, source := range op.NewState.At("resources").Map() {
		resource, exists := resources[name]
		_, isRevision := client.ResourceRevision(source)
		switch {
		case !exists:
		case !resource.Uploaded:
			live[name] = lifecycle.RemoteValue{Text: strconv.Itoa(resource.Revision), Holds: func(string) bool {
				return client.ResourceSpec{Sources: map[string]string{name: source}}.Holds(name, resource)
			}}
		case isRevision, resource.Hash == "":
		case hashes[name] != "":
			live[name], hashes[name] = lifecycle.RemoteValue{Text: source}, resource.Hash
		case imageHashesKey.Get(op.Request)[name] == "": // upstream uploaded it
			setImageHash(op, name, resource.Hash)
			fallthrough
		case imageHashesKey.Get(op.Request)[name] == resource.Hash:
			live[name] = lifecycle.RemoteValue{Text: source}
		}
	}
	maps.DeleteFunc(hashes, func(name, _ string) bool { return !resources[name].Uploaded })
	op.Set("resource_hashes", hashes)
	if !op.Importing {
		op.ReadMap("resources", live)
	}
}
