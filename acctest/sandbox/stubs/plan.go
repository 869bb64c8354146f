package stubs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

// planLimit is far above the few MiB of a plan with a thousand resources.
const planLimit localfile.Limit = 256

const howToShow = `run "terraform plan -out=tfplan", and then "terraform show -json tfplan"`

// plan is the part of Terraform's JSON that matters here.
type plan struct {
	Errored         bool      `json:"errored"`
	PlannedValues   *struct{} `json:"planned_values"`
	ResourceChanges []struct {
		Address, Mode, Type string
		Change              struct {
			After        json.RawMessage
			AfterUnknown json.RawMessage `json:"after_unknown"`
		}
	} `json:"resource_changes"`
	PriorState struct {
		Values struct {
			Root stateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Root module `json:"root_module"`
	}
}

type stateModule struct {
	Resources []struct {
		Address, Mode, Type string
		Values              json.RawMessage
	}
	Children []stateModule `json:"child_modules"`
}

// resource is a resource or a data source, with the attributes of all the types that say something about a charm.
type resource struct {
	plan *plan

	address string
	// unknown has the keys of each map whose values are known only after apply.
	unknown struct {
		Config, Resources, Args any
		StorageDirectives       any `json:"storage_directives"`
	}

	Name string
	// Charm is a block of an application, and a string of data.juju_charm.
	Charm              json.RawMessage
	LocalCharm         []charmBlock `json:"local_charm"`
	Units              *int
	Constraints        string
	Config, Resources  map[string]*string
	StorageDirectives  map[string]*string          `json:"storage_directives"`
	EndpointBindings   []struct{ Endpoint string } `json:"endpoint_bindings"`
	Expose             []struct{ Endpoints string }
	Application        []side
	ApplicationName    string `json:"application_name"`
	Endpoint           string
	Endpoints          []string
	ActionName         string `json:"action_name"`
	Args               map[string]*string
	Provides, Requires map[string]string
}

type charmBlock struct{ Name, Base, Series, Path string }

// side is one of an integration's two application blocks.
type side struct {
	Name, Endpoint string
	OfferURL       string `json:"offer_url"`
}

// resources has the plans' resources by type, with "data." before that of a data source.
type resources map[string][]*resource

func readPlans(files []string, stdin io.Reader) (resources, error) {
	all := resources{}
	for _, path := range files {
		content, err := planLimit.Read(path)
		if err != nil {
			return nil, err
		}
		if err := all.add(content); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(files) > 0 {
		return all, nil
	}
	var content []byte
	var err error
	if !isDevice(stdin) {
		content, err = io.ReadAll(io.LimitReader(stdin, int64(planLimit)<<20+1))
	}
	if err = cmp.Or(err, planLimit.Check(uint64(len(content)))); err == nil {
		err = all.add(content)
	}
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return all, nil
}

// isDevice tells a terminal, at which nobody types a plan, from a pipe or a file.
func isDevice(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// add reads one plan. Its errors quote nothing of it, since a plan holds secrets.
func (all resources) add(content []byte) error {
	text := canon.FileText(content)
	p := new(plan)
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("it is empty; " + howToShow)
	case strings.HasPrefix(text, "PK"):
		return errors.New(`it is a saved plan; convert it with "terraform show -json"`)
	case json.Unmarshal([]byte(text), p) != nil || p.PlannedValues == nil:
		return errors.New("it is not the JSON of a plan; " + howToShow)
	case p.Errored:
		return errors.New("the plan failed, so it lacks some resources; correct its errors first")
	}
	for _, change := range p.ResourceChanges {
		if err := all.addResource(p, change.Address, change.Mode, change.Type, change.Change.After, change.Change.AfterUnknown); err != nil {
			return err
		}
	}
	return all.addDataSources(p, p.PriorState.Values.Root)
}

// addDataSources adds those that were read during the plan, which are not among its changes.
func (all resources) addDataSources(p *plan, m stateModule) (err error) {
	for _, r := range m.Resources {
		if r.Mode == "data" {
			err = cmp.Or(err, all.addResource(p, r.Address, r.Mode, r.Type, r.Values, nil))
		}
	}
	for _, child := range m.Children {
		err = cmp.Or(err, all.addDataSources(p, child))
	}
	return err
}

func (all resources) addResource(p *plan, address, mode, kind string, values, unknown json.RawMessage) error {
	if mode == "data" {
		kind = "data." + kind
	}
	switch kind {
	case "juju_application", "juju_integration", "juju_offer", "juju_action", "juju_model", "data.juju_charm":
	default:
		return nil
	}
	if len(values) == 0 || string(values) == "null" { // it is to be destroyed
		return nil
	}
	r := &resource{plan: p, address: address}
	if err := json.Unmarshal(values, r); err != nil {
		return fmt.Errorf("%s: %w", address, err)
	}
	_ = json.Unmarshal(unknown, &r.unknown) // without it, nothing is unknown
	all[kind] = append(all[kind], r)
	return nil
}

// withUnknown returns a map attribute with a nil entry for each value that is unknown. The plan lists those apart.
func withUnknown(known map[string]*string, unknown any) map[string]*string {
	whole := map[string]*string{}
	keys, _ := unknown.(map[string]any)
	for key := range keys {
		whole[key] = nil
	}
	for key, value := range known {
		whole[key] = value
	}
	return whole
}
