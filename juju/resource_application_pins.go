package juju

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// importResourcePins stores the resources whose revision differs from their channel's, so that a later refresh keeps it.
// Uploaded resources need no entry: a refresh never changes them, and Juju does not reveal where they came from.
func importResourcePins(ctx context.Context, op *lifecycle.Operation, app *client.Application) error {
	if !op.Importing || app.Local || app.Charm.FromCharmStore() {
		return nil
	}
	cached, err := op.Model.Resources(ctx, app.Name)
	resources := maps.Clone(cached)
	maps.DeleteFunc(resources, func(_ string, resource client.Resource) bool { return resource.Uploaded })
	if err != nil || len(resources) == 0 {
		return err
	}
	pins, err := op.Model.ResourcePins(op.WithCheckLimit(ctx), app, resources)
	reason := "Juju does not record which resources are pinned, and the provider cannot work it out because the charm is not " +
		"at the latest revision of its channel."
	if err != nil { // an import must not need Charmhub
		pins, reason = client.ResourcePins{Unclear: slices.Sorted(maps.Keys(resources))}, lifecycle.FormatDetail(err)
	}
	live := map[string]lifecycle.RemoteValue{}
	for name, revision := range pins.Pinned {
		live[name] = lifecycle.RemoteValue{Text: strconv.Itoa(revision), Chosen: true}
	}
	op.ReadMap("resources", live)

	var unclear []string
	for _, name := range pins.Unclear {
		unclear = append(unclear, fmt.Sprintf("%s = %d", name, resources[name].Revision))
	}
	if len(unclear) > 0 {
		op.AddWarning("", "Cannot tell whether the resources of "+op.Subject()+" are pinned",
			reason+" The next charm refresh will update these resources. To keep their current revisions, add them to "+
				"`resources`: "+lifecycle.JoinTruncated(unclear)+".")
	}
	return nil
}

// releaseImportedPins takes a null in `resources` as the way to drop a pin that the configuration never had.
func releaseImportedPins(op *lifecycle.Operation) {
	for name, source := range op.Config.At("resources").Entries() {
		if source.IsNull() {
			op.Claim("resources", name)
		}
	}
}

// warnOfImportedPins warns when the charm is refreshed while a resource stays at a revision that only an import pinned.
func warnOfImportedPins(op *lifecycle.Operation) {
	if op.PriorState.IsNull() || !refreshesCharm(op) {
		return
	}
	planned := op.NewState.At("resources").Map()
	for _, name := range op.Unclaimed("resources") {
		if revision, kept := planned[name]; kept {
			op.AddWarning("", fmt.Sprintf("Resource %q of %s stays at revision %s", name, op.Subject(), revision),
				"The resource was pinned to this revision when the application was imported. To update it together with the "+
					"charm, set it to null in `resources`.")
		}
	}
}
