package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/rpc/params"
	"gopkg.in/yaml.v2"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// ApplicationSpec says what to deploy.
type ApplicationSpec struct {
	Name        string
	Charm       CharmSpec
	Units       int
	Placement   []string
	Constraints string
	Config      map[string]string
	Trust       bool
	Bindings    canon.Bindings
	Stores      Stores
	Resources   ResourceSpec
	// Secrets are the IDs of those that the application is to be granted. Nothing is deployed unless they exist.
	Secrets []string
}

// Deployed says what became of a deploy.
type Deployed struct {
	Name  string
	Charm Release
	// MayExist is true once a request has gone out that may have made the application.
	MayExist bool
	// Confirmed is true if our own request was answered with success, so the application is surely ours.
	Confirmed bool

	uploads []string // resources that UploadResources has yet to send
}

// Deploy creates an application, and returns once Juju has accepted it. If the name is in use, it waits for an
// application that is being removed, and returns an AlreadyExistsError for any other. The result is valid even when
// there is an error.
func (m *Model) Deploy(ctx context.Context, spec ApplicationSpec) (deployed Deployed, err error) {
	m.deploying.Add(1)
	defer m.deploying.Add(-1)
	err = whileCharmIsDeleted(ctx, func() (mayRepeat bool, err error) {
		deployed, err = m.deploy(ctx, spec)
		return !deployed.MayExist, err
	})
	return deployed, err
}

func (m *Model) deploy(ctx context.Context, spec ApplicationSpec) (Deployed, error) {
	deployed := Deployed{Name: spec.Name}
	m.grown.Store(spec.Name, true)
	if err := m.awaitFreeApplicationName(ctx, spec.Name); err != nil {
		return deployed, err
	}
	if err := m.RequireSecrets(ctx, spec.Secrets); err != nil {
		return deployed, err
	}
	request, err := m.deployRequest(ctx, spec, &deployed)
	if err != nil {
		return deployed, err
	}

	refused := false
	send := func(conn *transport.Conn) error {
		err := request(conn)
		var answer *params.Error
		refused = refused || errors.As(err, &answer)
		if transport.Is(err, transport.AlreadyExists) && conn.Repeated() {
			return m.confirmLostDeploy(ctx, &deployed, err)
		}
		deployed.Confirmed = deployed.Confirmed || err == nil
		return err
	}
	mayExist := func(ctx context.Context) (bool, error) {
		if deployed.Confirmed || !refused { // a request that the controller never refused may still be running there
			return true, nil
		}
		_, err := m.applicationInfo(ctx, spec.Name)
		return err == nil, ignoreNotFound(err)
	}
	foundLate, err := writeRequest{send: send, tookEffect: mayExist}.run(ctx, m.session)
	deployed.MayExist = err == nil || deployed.Confirmed || foundLate
	switch {
	case IsUnconfirmed(err): // MayExist tells the caller instead
		err = errors.Unwrap(err)
	case !deployed.MayExist && transport.Is(err, transport.AlreadyExists):
		if _, lookErr := m.applicationInfo(ctx, spec.Name); lookErr == nil {
			err = m.applicationTaken(spec.Name)
		}
	case !deployed.MayExist && (refused || !IsUnanswered(err)):
		m.findHalfMade(ctx, spec, &deployed)
	}
	return deployed, err
}

// findHalfMade looks for the application after a refusal, since Juju can fail after it has recorded one. The name was free
// just before. Somebody else may have taken it since, so the application must have our charm, and is not Confirmed.
func (m *Model) findHalfMade(ctx context.Context, spec ApplicationSpec, deployed *Deployed) {
	ctx, cancel := LastLook(ctx)
	defer cancel()
	release, err := m.releaseOf(ctx, spec.Name)
	if err == nil && SameCharm(release.Name, cmp.Or(deployed.Charm.Name, spec.Charm.Name)) {
		deployed.MayExist, deployed.Charm = true, release
	}
}

// RequireSecrets returns an error that names the secrets which the model lacks.
func (m *Model) RequireSecrets(ctx context.Context, ids []string) error {
	var missing []string
	for _, id := range ids {
		if _, err := m.Secret(ctx, id); IsNotFound(err) {
			missing = append(missing, id)
		} else if err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("model %q has no secret %s", m.Name, strings.Join(missing, ", "))
	}
	return nil
}

// confirmLostDeploy handles "already exists" in answer to a deploy that was sent again. The name was free just before,
// so the application is taken to be the one that the first request made.
func (m *Model) confirmLostDeploy(ctx context.Context, deployed *Deployed, clash error) error {
	release, err := m.releaseOf(ctx, deployed.Name)
	if IsNotFound(err) {
		return clash
	}
	deployed.Charm = release
	return err
}

func (m *Model) applicationTaken(name string) error {
	return &AlreadyExistsError{"application", name, m.UUID + ":" + name}
}

func (m *Model) awaitFreeApplicationName(ctx context.Context, name string) error {
	existing, err := m.applicationInfo(ctx, name)
	var gone *NotFoundError
	switch {
	case errors.As(err, &gone):
		return nil
	case err != nil:
		return err
	case existing.Life == "alive":
		return m.applicationTaken(name)
	}
	return m.awaitApplicationGone(ctx, name)
}

// deployRequest prepares the one call that creates the application.
func (m *Model) deployRequest(ctx context.Context, spec ApplicationSpec, deployed *Deployed) (func(*transport.Conn) error, error) {
	parsed, err := m.constraintsArg(ctx, spec.Constraints)
	if err != nil {
		return nil, err
	}
	modern, err := m.Can(ctx, transport.DeployFromRepository)
	if err != nil {
		return nil, err
	}
	placement, err := m.placementArgs(ctx, spec.Placement...)
	if err != nil {
		return nil, err
	}
	staged, platformsOf := !modern || spec.Charm.Path != "", m.awaitPlatforms
	if staged {
		platformsOf = m.Platforms
	}
	platforms, err := platformsOf(ctx, spec.Placement)
	if err != nil {
		return nil, err
	}
	// Juju picks the charm for the machines' architecture, but would constrain the application to the model's default. It would
	// then refuse a base for these machines, and give later units machines on which the charm does not run.
	if len(platforms) > 0 && platforms[0].Arch != "" {
		spec.Charm.Arch = platforms[0].Arch
		if !parsed.HasArch() {
			parsed.Arch = &platforms[0].Arch
		}
	}
	wanted := spec.Charm
	if len(platforms) > 0 {
		wanted.Base = cmp.Or(wanted.Base, platforms[0].Base)
	}
	if staged {
		spec.Charm = wanted
		return m.stagedDeploy(ctx, spec, parsed, placement, deployed)
	}
	arg := params.DeployFromRepositoryArg{
		CharmName:        CharmName(spec.Charm.Name),
		ApplicationName:  spec.Name,
		Channel:          optional(spec.Charm.Channel),
		Revision:         spec.Charm.Revision,
		Cons:             parsed,
		EndpointBindings: spec.Bindings,
		NumUnits:         &spec.Units,
		Placement:        placement,
		Resources:        spec.Resources.Sources,
		Storage:          spec.Stores.deployArgs(),
		Trust:            spec.Trust,
	}
	if spec.Charm.Base != "" {
		arg.Base = new(baseArg(spec.Charm.Base))
	}
	if arg.ConfigYAML, err = m.configYAML(ctx, spec.Name, wanted, spec.Config); err != nil {
		return nil, err
	}
	deployed.uploads = spec.Resources.uploads()
	return func(conn *transport.Conn) error { return deployFromRepository(conn, arg, deployed) }, nil
}

func deployFromRepository(conn *transport.Conn, arg params.DeployFromRepositoryArg, deployed *Deployed) error {
	if deployed.Confirmed {
		return nil
	}
	item, err := callOne(conn, "Application", "DeployFromRepository",
		params.DeployFromRepositoryArgs{Args: []params.DeployFromRepositoryArg{arg}},
		func(params.DeployFromRepositoryResult) *params.Error { return nil })
	if err != nil {
		return err
	}
	// Juju names the application when it was made, even if adding a resource then failed.
	if info := item.Info; info.Name != "" {
		deployed.Confirmed = true
		deployed.Charm = Release{Name: arg.CharmName, Base: baseText(info.Base), Channel: info.Channel, Revision: info.Revision}
	}
	failures := make([]error, len(item.Errors))
	for i, failure := range item.Errors {
		failures[i] = failure
	}
	return errors.Join(failures...)
}

// configYAML quotes every value if Juju parses each by its option's type. Otherwise it adds the charm to learn the types.
func (m *Model) configYAML(ctx context.Context, application string, wanted CharmSpec, config map[string]string) (string, error) {
	asText, err := m.Can(ctx, transport.TextOptions)
	if err != nil || len(config) == 0 {
		return "", err
	}
	declared := &Charm{}
	if !asText {
		release, err := m.addCharm(ctx, wanted)
		if err != nil {
			return "", err
		}
		if declared, err = m.charmInModel(ctx, release.url); err != nil {
			return "", err
		}
	}
	return declared.configYAML(application, config)
}

// configYAML gives each value its option's type, and quotes those of options that the charm does not declare.
func (c *Charm) configYAML(application string, config map[string]string) (string, error) {
	values := make(map[string]any, len(config))
	for key, text := range c.withSecretURIs(config) {
		values[key] = canon.OptionValue(c.Options[key], text)
	}
	document, err := yaml.Marshal(map[string]any{application: values})
	return string(document), err
}

// stagedDeploy adds the charm and its resources first, as local charms and Juju 2.9 need.
func (m *Model) stagedDeploy(
	ctx context.Context, spec ApplicationSpec, parsed constraints.Value, placement []*instance.Placement, deployed *Deployed,
) (func(*transport.Conn) error, error) {
	release, err := m.addCharm(ctx, spec.Charm)
	if err != nil {
		return nil, err
	}
	declared, err := m.charmInModel(ctx, release.url)
	if err != nil {
		return nil, err
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(declared.Resources(), maps.Keys(spec.Resources.Sources)))))
	pending, err := m.stageResources(ctx, spec.Name, release, declared, names, spec.Resources)
	if err != nil {
		return nil, err
	}
	if declared.Subordinate() {
		spec.Units = 0
	}
	config := map[string]string{trustOption: fmt.Sprint(spec.Trust)}
	var typed string
	asText, err := m.Can(ctx, transport.TextOptions)
	if asText {
		maps.Copy(config, declared.withSecretURIs(spec.Config))
	} else if err == nil {
		typed, err = declared.configYAML(spec.Name, spec.Config)
	}
	if err != nil {
		return nil, err
	}
	args := params.ApplicationsDeploy{Applications: []params.ApplicationDeploy{{
		ApplicationName:  spec.Name,
		CharmURL:         release.url,
		CharmOrigin:      &release.origin,
		Channel:          release.origin.Risk,
		NumUnits:         spec.Units,
		Config:           config,
		ConfigYAML:       typed,
		Constraints:      parsed,
		Placement:        placement,
		Storage:          spec.Stores.deployArgs(),
		EndpointBindings: spec.Bindings,
		Resources:        pending,
	}}}
	deployed.Charm = release
	sent := false
	return func(conn *transport.Conn) error {
		// A pending ID serves only once: Juju drops it after a refusal, and a request whose reply was lost may yet take it.
		if sent && len(names) > 0 {
			_, err := m.applicationInfo(ctx, spec.Name)
			if IsNotFound(err) {
				args.Applications[0].Resources, err = m.stageResources(ctx, spec.Name, release, declared, names, spec.Resources)
			}
			if err != nil {
				return err
			}
		}
		sent = true
		return callItems(conn, "Application", "Deploy", args)
	}, nil
}
