package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
)

const (
	// modelTimeout ends the retries for a controller that has stopped answering in the middle of a model.
	modelTimeout = 15 * time.Minute
	// progressStep is how many applications are read between two lines of progress.
	progressStep = 50
)

// cloudPools are those that a cloud gives each new model, with the attributes that they may have.
var cloudPools = map[string]client.StoragePool{
	"lxd-zfs": {Provider: "lxd", Attributes: map[string]string{
		"driver": "zfs", "lxd-pool": "juju-zfs", "zfs.pool_name": "juju-lxd",
	}},
	"lxd-btrfs":     {Provider: "lxd", Attributes: map[string]string{"driver": "btrfs", "lxd-pool": "juju-btrfs"}},
	"ebs-ssd":       {Provider: "ebs", Attributes: map[string]string{"volume-type": "ssd"}},
	"azure-premium": {Provider: "azure", Attributes: map[string]string{"account-type": "Premium_LRS"}},
	"iscsi":         {Provider: "oci", Attributes: map[string]string{"volume-type": "iscsi"}},
}

// modelReader fills in the description of one live model.
type modelReader struct {
	*model
	controller *client.Client
	live       *client.Model
	notes      *notes
	progress   io.Writer

	defaultSpace string
	liveOffers   []client.Offer
}

func readModels(ctx context.Context, o options, left *notes, progress io.Writer) ([]*model, error) {
	settings, err := transport.Discover(o.connection)
	if err != nil {
		return nil, err
	}
	controller := client.New(settings)
	defer controller.Close()

	found, err := findModels(ctx, controller, o.models)
	if err != nil {
		return nil, err
	}
	readers, models := make([]*modelReader, len(found)), make([]*model, len(found))
	for i, live := range found {
		models[i] = &model{name: live.Name, owner: live.Owner, uuid: live.UUID}
		readers[i] = &modelReader{model: models[i], controller: controller, live: live, notes: left, progress: progress}
		if err := readers[i].read(ctx); err != nil {
			return nil, fmt.Errorf("model %s: %w", models[i].ref(), err)
		}
	}
	matchOffers(readers)
	if name := o.connection.Controller; name != "" {
		left.add(providerFile, "the provider block names no controller; run Terraform with JUJU_CONTROLLER set to %q", name)
	}
	return models, nil
}

// findModels looks all of them up before any is read, so that a misspelled name fails at once.
func findModels(ctx context.Context, controller *client.Client, refs []string) (found []*client.Model, err error) {
	ctx, cancel := context.WithTimeout(ctx, modelTimeout)
	defer cancel()
	for _, ref := range refs {
		live, err := controller.Model(ctx, ref)
		if client.IsNotFound(err) {
			err = fmt.Errorf("%w, or this user may not see it", err)
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(found, live) {
			found = append(found, live)
		}
	}
	return found, nil
}

func (r *modelReader) note(format string, args ...any) {
	r.notes.add("model "+r.ref(), format, args...)
}

func (r *modelReader) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, modelTimeout)
	defer cancel()
	_, _ = fmt.Fprintf(r.progress, "Reading model %s\n", r.ref())
	if err := r.readSettings(ctx); err != nil {
		return err
	}
	var mu sync.Mutex
	done := 0
	snapshot, err := r.live.Snapshot(ctx, func(total int) {
		mu.Lock()
		defer mu.Unlock()
		if done++; done%progressStep == 0 || done == total {
			_, _ = fmt.Fprintf(r.progress, "  %d of %s\n", done, count(total, "application"))
		}
	})
	if err != nil {
		return err
	}
	r.describe(snapshot)
	for _, part := range []struct {
		what string
		read func(context.Context) error
	}{
		{"spaces", r.readSpaces}, {"storage pools", r.readPools}, {"SSH keys", r.readSSHKeys}, {"secrets", r.readSecrets},
		{"offers", r.readOffers}, {"users' access", r.readAccess},
	} {
		switch err := part.read(ctx); {
		case client.IsDenied(err):
			r.note("this user may not see its %s, so any that it has are left out", part.what)
		case err != nil:
			return fmt.Errorf("reading its %s: %w", part.what, err)
		}
	}
	return nil
}

func (r *modelReader) readSettings(ctx context.Context) error {
	details, err := r.live.Details(ctx)
	if err != nil {
		return err
	}
	if details.Dying {
		return errors.New("it is being destroyed")
	}
	r.cloud, r.region, r.credential = details.Cloud, details.Region, details.Credential
	settings, err := r.live.Config(ctx)
	if err != nil {
		return err
	}
	r.config, r.defaultSpace = map[string]string{}, settings["default-space"].Text()
	for key, setting := range settings {
		if setting.Chosen() {
			r.config[key] = setting.Text()
		}
	}
	// An import stores secret_backend only for a backend that somebody added, so one of Juju's own goes into config.
	switch backend := settings[client.SecretBackendKey]; {
	case backend.Text() != "" && !canon.IsBuiltInSecretBackend(backend.Text()):
		r.secretBackend = backend.Text()
		r.note("secret backends are not exported, so the controller must already have %q", r.secretBackend)
	case backend.SetOnModel() && !canon.ModelConfigFilledIn(client.SecretBackendKey, backend.Text()):
		r.config[client.SecretBackendKey] = backend.Text()
	}
	constraints, err := r.live.Constraints(ctx)
	if err != nil {
		return err
	}
	r.constraints = canon.ConstraintsBeyond(constraints, "")
	r.annotations, err = r.live.Annotations(ctx)
	return err
}

func (r *modelReader) readSpaces(ctx context.Context) (err error) {
	r.spaces, err = r.live.OwnSpaces(ctx)
	return err
}

func (r *modelReader) readPools(ctx context.Context) error {
	pools, err := r.live.StoragePools(ctx)
	for _, pool := range pools {
		given := cloudPools[pool.Name]
		if given.Provider != pool.Provider {
			r.pools = append(r.pools, pool)
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(pool.Attributes)) {
			if pool.Attributes[key] != given.Attributes[key] {
				r.note("storage pool %q comes with the cloud, so the change to its attribute %q is left out", pool.Name, key)
			}
		}
	}
	return err
}

func (r *modelReader) readSSHKeys(ctx context.Context) (err error) {
	if !r.live.Kubernetes() {
		r.sshKeys, err = r.live.SSHKeys(ctx)
	}
	return err
}

func (r *modelReader) readSecrets(ctx context.Context) error {
	supported, err := r.live.Can(ctx, transport.Secrets)
	if supported {
		r.secrets, err = r.live.Secrets(ctx)
	}
	return err
}

func (r *modelReader) readOffers(ctx context.Context) (err error) {
	if r.liveOffers, err = r.live.Offers(ctx); err != nil {
		return err
	}
	for _, o := range r.liveOffers {
		if !slices.ContainsFunc(r.applications, func(app *application) bool { return app.name == o.Application }) {
			continue // it goes with its application
		}
		list, err := r.controller.OfferAccess(ctx, canon.OfferURL{Owner: r.owner, Model: r.name, Name: o.Name})
		if err != nil {
			return err
		}
		described := offer{name: o.Name, application: o.Application, endpoints: o.Endpoints}
		switch view, err := list.Read(ctx); {
		case client.IsDenied(err):
			r.note("this user may not see who has access to offer %q, so that is left out", o.Name)
		case err != nil:
			return err
		default:
			described.access = view.Explicit()
		}
		r.offers = append(r.offers, described)
	}
	return nil
}

func (r *modelReader) readAccess(ctx context.Context) error {
	user, err := r.controller.User(ctx)
	if err != nil {
		return err
	}
	if canon.UserKey(user) != canon.UserKey(r.owner) {
		r.note("the model's owner and the access of %s are left out; if Terraform creates the model, the user who applies owns it", user)
	}
	view, err := r.live.Access().Read(ctx)
	if err == nil {
		r.access = view.Explicit()
	}
	return err
}

// matchOffers spells the URL of a consumed offer as its own model does, if that model was read too. Juju's CLI puts a
// controller's name before any URL, so only the offer's connections tell it from one of the same name on another controller.
func matchOffers(readers []*modelReader) {
	offers := map[string]client.Offer{}
	for _, r := range readers {
		for _, o := range r.liveOffers {
			offers[r.live.OfferURL(o.Name)] = o
		}
	}
	for _, r := range readers {
		outside := map[string]bool{}
		for i := range r.integrations {
			for j, s := range r.integrations[i] {
				url, _ := canon.ParseOfferURL(s.offerURL) // an application has none
				if o, read := offers[url.String()]; read && (url.Controller == "" || o.UsedBy(r.live.ModelIdentity)) {
					r.integrations[i][j].offerURL = url.String()
				} else if s.offerURL != "" {
					outside[s.offerURL] = true
				}
			}
		}
		if len(outside) > 0 {
			r.note("it uses offers that are not in this export, and that must exist: %s. One on another controller needs an entry "+
				"in the provider's offering_controllers", strings.Join(slices.Sorted(maps.Keys(outside)), ", "))
		}
	}
}
