package juju

import (
	"context"
	"crypto/x509"
	"errors"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_cloud"] = resourceCloud }

// lastingCloudSettings are those that Juju can set and change, but never unset.
var lastingCloudSettings = []string{"identity_endpoint", "storage_endpoint", "ca_certificates"}

func resourceCloud() *resource {
	const lasting = " Juju cannot unset it, so removing it replaces the cloud. An imported cloud keeps it instead."
	return &resource{
		Kind: "cloud", Name: nameAt("name"), Extras: []shim.Extra{cloudRegions},
		Description: "A machine cloud on the controller. Removing it also removes every user's credentials for it, and is refused while it has models. " +
			"A cloud that the provider's user may no longer use counts as gone, since Juju answers alike for both.",
		Schema: attributes{
			"name":              text("The cloud's name.", required, replaces, checkedBy(canon.CloudName)),
			"type":              text("The kind of cloud, such as `lxd`, `maas` or `openstack`.", required, replaces, notEmpty),
			"auth_types":        textSet("The kinds of credential that the cloud takes.", required, notEmpty),
			"endpoint":          text("The address of the cloud's API.", optional),
			"identity_endpoint": text("The address of its identity service."+lasting, optional),
			"storage_endpoint":  text("The address of its storage service."+lasting, optional),
			"ca_certificates":   textSet("The PEM certificates that sign the cloud's own."+lasting, optional, sensitive),
		},
		Validate: validateCloud, Plan: planCloud, Replaced: noteCloudReplaced,
		Check:  func(ctx context.Context, op *operation) error { return checkCloudName(ctx, op, op.text("name")) },
		Create: createCloud, Read: readCloud, Update: updateCloud,
		Delete: func(ctx context.Context, op *operation) error {
			return op.run.controller.RemoveCloud(ctx, op.text("name"))
		},
		Import: func(_ context.Context, op *operation, id string) error {
			if id = strings.TrimSpace(id); canon.CloudName(id) != nil {
				return malformedID(id, "NAME")
			}
			op.Set("name", id)
			return nil
		},
	}
}

// certificatesOf drops the byte-order mark that file() passes on.
func certificatesOf(object shim.Value) []string {
	certificates := object.At("ca_certificates").Strings()
	for i, written := range certificates {
		certificates[i] = strings.TrimPrefix(written, "\ufeff")
	}
	return certificates
}

func validateCloud(op *operation) error {
	faults := []error{at("regions", validateRegions(op.Config.At("regions")))}
	if types := op.Config.At("auth_types"); types.Blank() && !types.Null() {
		faults = append(faults, at("auth_types", errors.New(`a cloud needs at least one auth type; one that takes no credential has "empty"`)))
	}
	for _, certificate := range certificatesOf(op.Config) {
		if !x509.NewCertPool().AppendCertsFromPEM([]byte(certificate)) {
			faults = append(faults, at("ca_certificates", errors.New("each must be the PEM text of an X.509 certificate")))
			break
		}
	}
	return errors.Join(faults...)
}

func planCloud(_ context.Context, op *operation) error {
	planRegions(op)
	for _, path := range lastingCloudSettings {
		switch {
		case !op.Config.At(path).Blank() || op.Prior.At(path).Blank():
		case op.Memory.Imported: // generated config leaves the sensitive certificates out
			op.Keep(path)
		default:
			op.Replace(path)
		}
	}
	return nil
}

func noteCloudReplaced(_ context.Context, op *operation, stored shim.Value) {
	op.run.notes.add(fact{what: cloudReplaced, name: stored.At("name").String()})
	op.Warn("", "The plan replaces "+op.subject(), "Every user's credentials for the old cloud, their access to it and its model defaults go with it. "+
		"Juju refuses while it has models.")
}

func checkCloudName(ctx context.Context, op *operation, id string) error {
	if !op.Prior.Null() || !op.State.At("name").Known() {
		return nil
	}
	_, err := op.run.controller.Cloud(ctx, op.text("name"))
	if err == nil {
		op.warnTaken(id)
	}
	return err
}

func plannedCloud(op *operation) client.Cloud {
	return client.Cloud{
		Name: op.text("name"), Type: op.text("type"), AuthTypes: op.State.At("auth_types").Strings(),
		Endpoints: client.CloudEndpoints{API: op.text("endpoint"), Identity: op.text("identity_endpoint"), Storage: op.text("storage_endpoint")},
		Regions:   regionsOf(op.State.At("regions")), CACertificates: certificatesOf(op.State),
	}
}

func createCloud(ctx context.Context, op *operation) error {
	return op.created(op.run.controller.AddCloud(ctx, plannedCloud(op)), op.text("name"))
}

func updateCloud(op *operation) []step {
	return []step{on("auth_types endpoint regions "+strings.Join(lastingCloudSettings, " "), func(ctx context.Context) error {
		return op.run.controller.UpdateCloud(ctx, plannedCloud(op))
	})}
}

func readCloud(ctx context.Context, op *operation) error {
	cloud, err := op.run.controller.Cloud(ctx, op.text("name"))
	if err != nil {
		return err
	}
	op.setID(cloud.Name)
	op.Set("type", cloud.Type)
	op.Set("auth_types", cloud.AuthTypes)
	op.Set("endpoint", cloud.Endpoints.API)
	readRegions(op, cloud.Regions)
	// A lasting setting that the plan never named is left alone, or it would replace the cloud.
	if op.tracks("identity_endpoint") {
		op.Set("identity_endpoint", cloud.Endpoints.Identity)
	}
	if op.tracks("storage_endpoint") {
		op.Set("storage_endpoint", cloud.Endpoints.Storage)
	}
	if op.tracks("ca_certificates") && !slices.Equal(trimmedSet(cloud.CACertificates), trimmedSet(certificatesOf(op.State))) {
		op.Set("ca_certificates", cloud.CACertificates)
	}
	return nil
}

func trimmedSet(texts []string) []string {
	trimmed := make([]string, len(texts))
	for i, text := range texts {
		trimmed[i] = strings.TrimSpace(text)
	}
	slices.Sort(trimmed)
	return slices.Compact(trimmed)
}
