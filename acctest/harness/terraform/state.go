package terraform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

const stateFile = "terraform.tfstate"

// Values holds nested values as text by dotted path: "charm.0.revision" or
// "config.port". "machines.#" is the length of a list or a set, "config.%" that
// of a map, and a null is absent.
type Values map[string]string

// List returns the elements of the list or set of plain values at path.
func (v Values) List(path string) []string {
	list := make([]string, v.Len(path))
	for i := range list {
		list[i] = v[path+"."+strconv.Itoa(i)]
	}
	return list
}

// Len returns the length of the list or set at path, or 0 if it is null.
func (v Values) Len(path string) int {
	length, _ := strconv.Atoi(v[path+".#"])
	return length
}

func (v Values) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		v[path+".#"] = strconv.Itoa(len(value))
		for i, element := range value {
			v.add(path+"."+strconv.Itoa(i), element)
		}
	case map[string]any:
		v[path+".%"] = strconv.Itoa(len(value))
		for key, element := range value {
			v.add(path+"."+key, element)
		}
	default:
		v[path] = fmt.Sprint(value)
	}
}

// Resource is one instance in the state.
type Resource struct {
	Type string
	// Managed is false for a data source.
	Managed    bool
	Tainted    bool
	Attributes Values
}

// State is what Terraform has stored.
type State struct {
	// Resources is keyed by address, such as `module.a.juju_model.b["c"]`.
	Resources map[string]Resource
	Outputs   Values
}

// storedState is version 4 of the state file, which every supported Terraform writes.
type storedState struct {
	Outputs   map[string]struct{ Value any }
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			IndexKey   json.RawMessage `json:"index_key"`
			Status     string
			Deposed    string
			Attributes map[string]any
		}
	}
}

// State reads the state file itself, which is far cheaper than "terraform show".
func (w *Workspace) State() (*State, error) {
	data, err := os.ReadFile(w.Path(stateFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseState(data)
}

func parseState(data []byte) (*State, error) {
	var stored storedState
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil && len(data) > 0 {
		return nil, fmt.Errorf("reading %s: %w", stateFile, err)
	}
	state := &State{Resources: map[string]Resource{}, Outputs: Values{}}
	for name, output := range stored.Outputs {
		state.Outputs.add(name, output.Value)
	}
	for _, r := range stored.Resources {
		name := r.Type + "." + r.Name
		if r.Mode == "data" {
			name = "data." + name
		}
		for _, instance := range r.Instances {
			address := strings.TrimPrefix(r.Module+"."+name, ".")
			if instance.IndexKey != nil {
				address += "[" + string(instance.IndexKey) + "]"
			}
			if instance.Deposed != "" {
				address += " (deposed)"
			}
			resource := Resource{Type: r.Type, Managed: r.Mode == "managed", Tainted: instance.Status == "tainted", Attributes: Values{}}
			for key, value := range instance.Attributes {
				resource.Attributes.add(key, value)
			}
			state.Resources[address] = resource
		}
	}
	return state, nil
}

// Addresses returns, in order, the addresses of the resources that keep accepts.
func (s *State) Addresses(keep func(Resource) bool) []string {
	var addresses []string
	for address, resource := range s.Resources {
		if keep(resource) {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// Managed returns the addresses of all but the data sources.
func (s *State) Managed() []string { return s.Addresses(func(r Resource) bool { return r.Managed }) }

// Tainted returns the addresses of the tainted resources.
func (s *State) Tainted() []string { return s.Addresses(func(r Resource) bool { return r.Tainted }) }
