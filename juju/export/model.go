package export

import (
	"fmt"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// model describes a live model or a bundle, in the one form that the writer takes. It holds only what is to be written:
// its source has left out the defaults already.
type model struct {
	// owner and uuid are "" for a bundle.
	name, owner, uuid          string
	cloud, region, credential  string
	constraints, secretBackend string
	config, annotations        map[string]string

	// machines has no containers, since those are listed by their hosts.
	machines     []*machine
	applications []*application
	integrations []integration
	offers       []offer
	spaces       []client.Space
	pools        []client.StoragePool
	sshKeys      []client.SSHKey
	secrets      []client.Secret
	access       client.Grants
}

// ref is how an import ID and a message name the model.
func (m *model) ref() string {
	if m.owner == "" {
		return m.name
	}
	return m.owner + "/" + m.name
}

type machine struct {
	// id is Juju's. It goes into the import ID and nowhere else, since a model that is made again numbers its machines anew.
	id                string
	base, constraints string
	disks             canon.StorageDirective
	annotations       map[string]string
	// sshHost is the address of a computer that was added over SSH.
	sshHost string
	// kind is "lxd" or "kvm" for a container.
	kind       string
	containers []*machine
	// applications has an entry for each unit on the machine.
	applications []string
	// incidental says that Juju would make the same machine by itself for a unit that needs one.
	incidental bool
}

type application struct {
	name  string
	charm charmSource
	// units is nil for a subordinate.
	units       *int
	constraints string
	trust       bool
	options     map[string]string
	bindings    canon.Bindings
	exposure    []canon.Exposure
	stores      client.Stores
	resources   map[string]resourceSource
}

type charmSource struct {
	name, channel, base string
	revision            *int
	// path is the absolute path of a local charm. uploaded stands for a local charm whose file is not at hand.
	path     string
	uploaded bool
}

// resourceSource has exactly one field set.
type resourceSource struct {
	// pin is a revision or an image's reference, and path a file's absolute path.
	pin, path string
	// uploaded stands for a file or an image that Juju has but does not reveal.
	uploaded bool
}

type integration [2]side

// side is an application's endpoint, or an offer's under its local name. The endpoint may be left for Juju to infer.
type side struct {
	client.Endpoint
	offerURL string
}

type offer struct {
	name, application string
	endpoints         []string
	access            client.Grants
}

// notes lists what the configuration does not express, or expresses only with the user's help.
type notes []string

func (n *notes) add(subject, format string, args ...any) {
	*n = append(*n, subject+": "+fmt.Sprintf(format, args...))
}

// joinList merges comma-separated lists into one that is sorted.
func joinList(lists ...string) string { return strings.Join(canon.List(strings.Join(lists, ",")), ",") }
