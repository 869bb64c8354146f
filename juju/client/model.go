package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// ModelSpec says what model to create. Empty fields take the controller's defaults.
type ModelSpec struct {
	Name, Cloud, Region, Credential string
	AgentVersion                    string
	Config                          map[string]string
	// Controller names one of the controllers behind JAAS.
	Controller string
	// Token stays in the model's config until RemoveToken.
	Token IdempotencyToken
}

// ModelDetails says where a model runs.
type ModelDetails struct {
	Cloud, Region, Credential string
	AgentVersion              string
	Dying                     bool
}

func detailsOf(info *params.ModelInfo) ModelDetails {
	details := ModelDetails{
		Cloud:  strings.TrimPrefix(info.CloudTag, "cloud-"),
		Region: info.CloudRegion,
		Dying:  isDying(info.Life),
	}
	if info.AgentVersion != nil {
		details.AgentVersion = info.AgentVersion.String()
	}
	if tag, err := names.ParseCloudCredentialTag(info.CloudCredentialTag); err == nil {
		details.Credential = tag.Name()
	}
	return details
}

// Details reads the model's cloud, region and credential.
func (m *Model) Details(ctx context.Context) (ModelDetails, error) {
	info, err := m.client.modelInfo(ctx, m.UUID)
	if err != nil {
		return ModelDetails{}, err
	}
	return detailsOf(info), nil
}

func (c *Client) modelInfo(ctx context.Context, uuid string) (*params.ModelInfo, error) {
	var item params.ModelInfoResult
	window := newRetryWindow()
	err := c.controller.Read(ctx, func(conn *transport.Conn) (err error) {
		item, err = callOne(conn, "ModelManager", "ModelInfo", entities("model-"+uuid),
			func(r params.ModelInfoResult) *params.Error { return r.Error })
		if transport.IsMachineMissing(err) { // Juju 4 fails if one is removed while it describes the model
			return window.retry(err)
		}
		return err
	})
	if transport.Is(err, transport.Denied, transport.NotFound, transport.ModelGone) {
		// Juju answers "permission denied" for a model that is gone.
		if lookErr := c.checkModelExists(ctx, uuid); IsNotFound(lookErr) {
			return nil, lookErr
		}
	}
	if err != nil {
		return nil, err
	}
	if item.Result == nil {
		return nil, fmt.Errorf("the controller returned no details of model %s", uuid)
	}
	return item.Result, nil
}

// OwnModel returns the user's own model of that name, or nil.
func (c *Client) OwnModel(ctx context.Context, name string) (*Model, error) {
	user, err := c.User(ctx)
	if err != nil {
		return nil, err
	}
	m, err := c.Model(ctx, user+"/"+name)
	if IsNotFound(err) {
		return nil, nil
	}
	return m, err
}

// CreateModel creates a model that the user owns. If the name is in use, it waits for a model that is being destroyed,
// and returns an AlreadyExistsError for any other. After an UnconfirmedError, ModelByToken finds the model if it was
// made.
func (c *Client) CreateModel(ctx context.Context, spec ModelSpec) (*Model, ModelDetails, error) {
	args, err := c.modelCreateArgs(ctx, spec)
	if err != nil {
		return nil, ModelDetails{}, err
	}
	if err := c.awaitFreeModelName(ctx, spec.Name); err != nil {
		return nil, ModelDetails{}, err
	}
	// Kubernetes models that are made at once trip over each other's cluster roles.
	release, err := c.locks.Lock(ctx, "creating a model")
	if err != nil {
		return nil, ModelDetails{}, err
	}
	defer release()

	for range modelAttempts {
		var info *params.ModelInfo
		var answered bool
		info, answered, err = c.requestModel(ctx, args, spec)
		if err = hideValues(err, spec.Config); info == nil {
			return nil, ModelDetails{}, err
		}
		m := c.modelFor(identityOf(info.UUID, info.Name, info.OwnerTag, info.Type))
		if answered {
			return m, detailsOf(info), nil
		}
		switch whole, mendErr := m.finishOrDestroy(ctx, err != nil); {
		case mendErr != nil:
			return nil, ModelDetails{}, &UnconfirmedError{
				fmt.Errorf("%w; the model may be half created, and the next apply replaces it", errors.Join(err, mendErr)),
			}
		case whole:
			return m, detailsOf(info), nil
		}
	}
	return nil, ModelDetails{}, errors.Join(
		fmt.Errorf("the controller left the model half created %d times, and each was destroyed again", modelAttempts), err)
}

// modelAttempts is how often a model is made that Juju leaves half created.
const modelAttempts = 5

// finishOrDestroy looks after a new model whose request failed or went unanswered, and reports whether it stays. Juju 4 makes a
// model in steps, and stops when the connection is cut. Nothing can add its default storage pools later, but its subnets can be.
func (m *Model) finishOrDestroy(ctx context.Context, failed bool) (whole bool, err error) {
	if failed {
		return false, m.Destroy(ctx, Removal{Force: true})
	}
	if atomic, err := m.Can(ctx, transport.FinishesCutCalls); atomic || err != nil {
		return atomic, err
	}
	pools, err := m.pools.Fresh(ctx)
	if err != nil {
		return false, err
	}
	if len(pools) == 0 {
		return false, m.Destroy(ctx, Removal{Force: true})
	}
	if err := write(ctx, m.session, "Spaces", "ReloadSpaces", nil); !transport.Is(err, transport.NotSupported) {
		return err == nil, err
	}
	return true, nil
}

// requestModel reports too whether the controller itself said that it had made the model. It returns both a model and an
// error if Juju failed halfway.
func (c *Client) requestModel(
	ctx context.Context, args params.ModelCreateArgs, spec ModelSpec,
) (info *params.ModelInfo, answered bool, err error) {
	made := func(ctx context.Context) (bool, error) {
		m, err := c.ModelByToken(ctx, args.Name, spec.Token)
		if err == nil {
			info, err = c.modelInfo(ctx, m.UUID)
		}
		return err == nil, ignoreNotFound(err)
	}
	window := newRetryWindow()
	send := func(conn *transport.Conn) error {
		reply, refusal := addModel(conn, args, spec.Controller)
		if !transport.Is(refusal, transport.AlreadyExists) {
			if answered = refusal == nil; answered {
				info = &reply
			}
			return refusal
		}
		switch existing, err := c.OwnModel(ctx, args.Name); {
		case err != nil:
			return err
		case existing != nil:
			if ours, err := made(ctx); ours || err != nil {
				return err
			}
			return &AlreadyExistsError{"model", args.Name, existing.UUID}
		}
		return window.retry(fmt.Errorf("%w; no model has that name, so an earlier model of that name left something behind in the "+
			"cloud (on Kubernetes, delete its namespace)", refusal))
	}
	note := notKnownIfMade("model") + ". The next plan or apply finds out"
	err = writeRequest{send: send, tookEffect: made, unconfirmedNote: note}.confirm(ctx, c.controller)
	if !transport.Is(err, transport.HalfMade) {
		if err != nil {
			return nil, false, err
		}
		return info, answered, nil
	}
	if found, _ := made(ctx); !found { // it carries the token, by which the next run finds and replaces it
		return nil, false, &UnconfirmedError{fmt.Errorf("%w; Juju has left the model half created, and the next apply replaces it", err)}
	}
	return info, false, err
}

func (c *Client) awaitFreeModelName(ctx context.Context, name string) error {
	existing, err := c.OwnModel(ctx, name)
	if err != nil || existing == nil {
		return err
	}
	details, err := existing.Details(ctx)
	switch {
	case IsNotFound(err): // JAAS keeps the name for a while after the model has left its controller
	case err != nil:
		return ignoreNotFound(err)
	case !details.Dying:
		return &AlreadyExistsError{"model", name, existing.UUID}
	}
	return existing.awaitGone(ctx)
}

func (c *Client) modelCreateArgs(ctx context.Context, spec ModelSpec) (params.ModelCreateArgs, error) {
	login, err := c.controller.Login(ctx)
	if err != nil {
		return params.ModelCreateArgs{}, err
	}
	args := params.ModelCreateArgs{
		Name: spec.Name, OwnerTag: userTag(login.User), CloudRegion: spec.Region, Config: configArgs(spec.Config),
	}
	if err := CheckModelConfig(login, spec.Config); err != nil {
		return args, err
	}
	if login.Capabilities[transport.SecretBackendCalls] {
		delete(args.Config, SecretBackendKey) // SetSecretBackend follows
	}
	args.Config[modelTokenKey] = spec.Token.addedTo(spec.Config[modelTokenKey])
	if err := setAgentVersion(args, spec, login); err != nil {
		return args, err
	}
	if spec.Cloud == "" && (spec.Credential != "" || login.ControllerAccess != "superuser") {
		if spec.Cloud, err = c.cloudFor(ctx, login.User, spec.Credential); err != nil {
			return args, err
		}
	}
	if spec.Cloud == "" {
		return args, nil
	}
	args.CloudTag = cloudTag(spec.Cloud)
	if spec.Credential != "" {
		args.CloudCredentialTag, err = credentialTag(spec.Cloud, login.User, spec.Credential)
		return args, err
	}
	// If no credential is named, the controller uses its own, which may belong to another cloud.
	own, err := c.credentialTags(ctx, login.User, spec.Cloud)
	if len(own) == 1 {
		args.CloudCredentialTag = own[0]
	}
	return args, err
}

// cloudFor picks a cloud for a model whose configuration names none: the only cloud that the user can see, or the only
// one with the named credential. The result "" lets the controller choose.
func (c *Client) cloudFor(ctx context.Context, user, credential string) (string, error) {
	reply, err := read[params.CloudsResult](ctx, c.controller, "Cloud", "Clouds", nil)
	if err != nil {
		return "", err
	}
	var candidates []string
	for tag := range reply.Clouds {
		cloud := strings.TrimPrefix(tag, "cloud-")
		if credential != "" {
			wanted, err := credentialTag(cloud, user, credential)
			if err != nil {
				return "", err
			}
			own, err := c.credentialTags(ctx, user, cloud)
			if err != nil {
				return "", err
			}
			if !slices.Contains(own, wanted) {
				continue
			}
		}
		candidates = append(candidates, cloud)
	}
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case credential == "":
		return "", nil
	}
	return "", fmt.Errorf("found %d clouds with a credential %q that belongs to user %q: name the model's cloud in a cloud block",
		len(candidates), credential, user)
}

// SetCredential makes the model use another of the user's credentials.
func (m *Model) SetCredential(ctx context.Context, name string) error {
	user, err := m.client.User(ctx)
	if err != nil {
		return err
	}
	info, err := m.client.modelInfo(ctx, m.UUID)
	if err != nil {
		return err
	}
	tag, err := credentialTag(detailsOf(info).Cloud, user, name)
	if err != nil || tag == info.CloudCredentialTag {
		return err
	}
	args := params.ChangeModelCredentialsParams{
		Models: []params.ChangeModelCredentialParams{{ModelTag: m.tag(), CloudCredentialTag: tag}},
	}
	return m.client.controller.Write(ctx, func(conn *transport.Conn) error {
		err := callItems(conn, "ModelManager", "ChangeModelCredential", args)
		if transport.Is(err, transport.AlreadyExists) {
			return nil
		}
		return err
	})
}

// Destroy removes the model with all that is in it, and waits until it is gone.
func (m *Model) Destroy(ctx context.Context, how Removal) error {
	permit, err := m.gateOnceUnitsRun(ctx, Target{Model: true}, how)
	if mayHoldStorage := permit.inventory.Status == nil || len(permit.inventory.storage.instances) > 0; err == nil &&
		how.KeepStorage && mayHoldStorage {
		err = m.CheckKeepStorage(ctx)
	}
	var detached []string
	if err == nil {
		detached, err = permit.detachedStorage(ctx)
	}
	if err == nil {
		err = permit.destroyModel(ctx)
	}
	if err == nil { // only now, so that a refusal loses nothing
		err = m.notFoundIfModelGone(ctx, permit.destroyStorage(ctx, detached))
	}
	if transport.Is(err, transport.Denied) && IsNotFound(m.client.checkModelExists(ctx, m.UUID)) {
		return nil
	}
	if err := ignoreNotFound(err); err != nil {
		return err
	}
	return m.awaitGone(ctx)
}

func (m *Model) awaitGone(ctx context.Context) error {
	err := m.client.modelList.Await(ctx, func(all []ModelIdentity) (bool, string, error) {
		return !slices.Contains(all, m.ModelIdentity), fmt.Sprintf("model %q to be destroyed", m.Name), nil
	})
	return m.withBlockingUnits(ctx, err, "it still holds", (*Status).Units)
}
