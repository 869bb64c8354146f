package server

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/juju/clock"
	"github.com/juju/juju/cloud"
	"github.com/juju/juju/controller"
	"github.com/juju/juju/core/arch"
	"github.com/juju/juju/environs"
	"github.com/juju/juju/environs/cloudspec"
	"github.com/juju/juju/environs/config"
	"github.com/juju/juju/pki/ssh"
	"github.com/juju/juju/state"
	"github.com/juju/juju/state/binarystorage"
	"github.com/juju/juju/state/stateenvirons"
	"github.com/juju/juju/storage/provider"
	"github.com/juju/juju/version"
	"github.com/juju/mgo/v3/txn"
	"github.com/juju/names/v5"
	"github.com/juju/utils/v3"

	"terraform-provider-juju/acctest/sandbox/clouds"
)

// Admin is the name of the controller's administrator.
const Admin = "admin"

func credentialTag(c clouds.Cloud) names.CloudCredentialTag {
	return names.NewCloudCredentialTag(c.Name + "/" + Admin + "/" + c.Name)
}

// clouds returns the controller's own cloud, and the one that is added to it.
func (s *Server) clouds() (home, other clouds.Cloud) {
	machines, kubernetes := clouds.Machines(), clouds.Kubernetes(s.config.CharmhubURL)
	if s.config.Cloud == kubernetes.Name {
		return kubernetes, machines
	}
	return machines, kubernetes
}

// initialize writes a new controller to the database, as bootstrap does.
func (s *Server) initialize() error {
	controllerConfig, err := controller.NewConfig(s.UUID, s.CACert, map[string]any{
		controller.ControllerName:  s.config.Name,
		controller.AuditingEnabled: false,
		controller.APIPort:         s.address().Port,
	})
	if err != nil {
		return err
	}
	home, _ := s.clouds()
	modelConfig, err := s.controllerModelConfig(home)
	if err != nil {
		return err
	}
	hostKey, err := ssh.NewMarshalledED25519()
	if err != nil {
		return err
	}
	modelType := state.ModelTypeIAAS
	if cloud.CloudIsCAAS(home.Cloud) {
		modelType = state.ModelTypeCAAS
	}
	made, err := state.Initialize(state.InitializeParams{
		Clock:            clock.WallClock,
		MongoSession:     s.config.Session,
		NewPolicy:        stateenvirons.GetNewPolicyFunc(),
		ControllerConfig: controllerConfig,
		ControllerModelArgs: state.ModelArgs{
			Type:                    modelType,
			Owner:                   names.NewUserTag(Admin),
			Config:                  modelConfig,
			CloudName:               home.Name,
			CloudRegion:             home.Regions[0].Name,
			CloudCredential:         credentialTag(home),
			StorageProviderRegistry: provider.CommonStorageProviders(),
		},
		Cloud:                     home.Cloud,
		CloudCredentials:          map[names.CloudCredentialTag]cloud.Credential{credentialTag(home): home.Credential},
		ControllerInheritedConfig: clouds.ModelDefaults(home.Cloud, s.config.CharmhubURL),
		AdminPassword:             s.Password,
		SSHServerHostKey:          string(hostKey),
	})
	if err != nil {
		return err
	}
	// Only the pool that is opened next can observe transactions. Closing this
	// one waits for its watcher's next poll, which nothing needs to wait for.
	go func() { _ = made.Close() }()
	return nil
}

func (s *Server) controllerModelConfig(home clouds.Cloud) (*config.Config, error) {
	cfg, err := config.New(config.UseDefaults, map[string]any{
		config.NameKey:         "controller",
		config.TypeKey:         home.Type,
		config.UUIDKey:         s.ModelUUID,
		config.AgentVersionKey: version.Current.String(),
		config.CharmHubURLKey:  s.config.CharmhubURL,
	})
	if err != nil {
		return nil, err
	}
	validator, err := environs.Provider(cfg.Type())
	if err != nil {
		return nil, err
	}
	return validator.Validate(cfg, nil)
}

func (s *Server) openState() (err error) {
	// Logins would otherwise spend most of their time on hashing.
	utils.FastInsecureHash = true
	if err := s.initialize(); err != nil {
		return fmt.Errorf("initialising Juju's state: %w", err)
	}
	s.Pool, err = state.OpenStatePool(state.OpenParams{
		Clock:                  clock.WallClock,
		ControllerTag:          names.NewControllerTag(s.UUID),
		ControllerModelTag:     names.NewModelTag(s.ModelUUID),
		MongoSession:           s.config.Session,
		NewPolicy:              stateenvirons.GetNewPolicyFunc(),
		RunTransactionObserver: s.observe,
	})
	if err != nil {
		return err
	}
	if s.system, err = s.Pool.SystemState(); err != nil {
		return err
	}
	_, other := s.clouds()
	if err := s.system.AddCloud(other.Cloud, Admin); err != nil {
		return err
	}
	if err := s.system.UpdateCloudCredential(credentialTag(other), other.Credential); err != nil {
		return err
	}
	return s.addAgentBinaries()
}

// setModelDefaults runs before the call that added the cloud returns, so that
// no model on it misses the local Charmhub.
func (s *Server) setModelDefaults(op txn.Op) error {
	added, err := s.system.Cloud(fmt.Sprint(op.Id))
	if err != nil {
		return err
	}
	defaults := clouds.ModelDefaults(added, s.config.CharmhubURL)
	return s.system.UpdateModelConfigDefaultValues(defaults, nil, &cloudspec.CloudRegionSpec{Cloud: added.Name})
}

// addAgentBinaries gives the provisioning script of a manual machine something to name.
func (s *Server) addAgentBinaries() (err error) {
	const content = "The sandbox has no agent binaries.\n"
	binaries, err := s.system.ToolsStorage()
	if err != nil {
		return err
	}
	defer func() { _ = binaries.Close() }()
	for _, architecture := range []string{arch.AMD64, arch.ARM64} {
		err := binaries.Add(strings.NewReader(content), binarystorage.Metadata{
			Version: fmt.Sprintf("%s-ubuntu-%s", version.Current, architecture),
			Size:    int64(len(content)),
			SHA256:  fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
		})
		if err != nil {
			return err
		}
	}
	return nil
}
