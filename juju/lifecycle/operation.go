package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// Operation is one call from Terraform about one object. It takes the place of the SDK's ResourceData:
// inputs are in Config and PriorState, and results go into NewState.
type Operation struct {
	*shim.Request
	Meta *ProviderMeta
	// Model is the object's model, if its type is InModel. It is nil in validation and in the Plan functions.
	Model *client.Model
	// Importing is true in the Read that fills an imported object, which should store all that it finds.
	Importing bool
	// Replacing is true in the Check of an object that takes the place of a stored one, and in a Create that an Update runs.
	Replacing bool

	resource *Resource
	// predecessor is the stored object whose place this one takes, while Replacing is true.
	predecessor shim.Value
	// dying is true after a Read that found the object half removed.
	dying bool
	// unplanned is true in a Delete whose plan could not list what is removed with the object.
	unplanned bool
	// pendingSteps have not succeeded yet, and partial holds what SetPartial was given.
	pendingSteps []Step
	partial      map[string]any
}

const (
	// importedKey is true for an object that was imported, whose state may lack inputs that the configuration has.
	importedKey shim.PrivateKey[bool] = "imported"
	// removingKey is true after a Delete that did not finish.
	removingKey shim.PrivateKey[bool] = "removing"
)

func (r *Resource) newOperation(ctx context.Context, meta any) *Operation {
	providerMeta, configured := meta.(*ProviderMeta)
	if !configured {
		providerMeta = &ProviderMeta{checkLimit: newCheckLimit(), interrupted: context.Background()}
	}
	return &Operation{Request: shim.From(ctx), Meta: providerMeta, resource: r}
}

// Imported reports whether the object came into the state through an import, in this run or an earlier one.
func (op *Operation) Imported() bool { return importedKey.Get(op.Request) }

// Removing reports whether an earlier run began to delete the object and ended before Juju had removed it.
func (op *Operation) Removing() bool { return removingKey.Get(op.Request) }

// HandleDying is how Read reports whether Juju is removing the object. One that our own Delete
// began to remove stays in the state, so that the next run waits for it. Any other counts as gone.
func (op *Operation) HandleDying(dying bool) error {
	op.dying = dying
	if dying && !op.Removing() {
		return &client.NotFoundError{Kind: op.resource.Kind, Name: op.resource.Name(op.NewState)}
	}
	return nil
}

// NameFrom returns a Resource.Name that takes the first of these attributes that is set.
func NameFrom(paths ...string) func(shim.Value) string {
	return func(object shim.Value) string {
		for _, path := range paths {
			if name := object.At(path).AsString(); name != "" {
				return name
			}
		}
		return ""
	}
}

// Subject is the object as a diagnostic names it: `application "db" in model "prod"`.
func (op *Operation) Subject() string { return op.subjectOf(op.NewState) }

func (op *Operation) subjectOf(object shim.Value) string {
	subject := op.resource.Kind
	if name := op.resource.Name(object); name != "" {
		subject += fmt.Sprintf(" %q", name)
	}
	model := ""
	if op.Model != nil {
		model = op.Model.Name
	} else if object.Has("model_uuid") {
		model = NameFrom("model", "model_uuid")(object)
	}
	if model != "" {
		subject += fmt.Sprintf(" in model %q", model)
	}
	return subject
}

// GetString reads a string from NewState. It is "" if the value is null or unknown.
func (op *Operation) GetString(path string) string { return op.NewState.At(path).AsString() }

// SetID joins the parts of the object's ID with colons. From then on a Create keeps the object in the state, even if it fails.
func (op *Operation) SetID(parts ...string) { op.Set("id", strings.Join(parts, ":")) }

// ClearID takes the object out of the state.
func (op *Operation) ClearID() { op.Set("id", nil) }

// SetIDIfMayExist ends a Create and returns err. If nobody knows whether the request
// took effect, the object gets its ID in spite of the error, and the next Read finds out.
func (op *Operation) SetIDIfMayExist(err error, id ...string) error {
	if err == nil || client.IsUnconfirmed(err) {
		op.SetID(id...)
	}
	return err
}

// SplitID splits an ID of a form such as "MODEL:APPLICATION". The last part takes any further colons.
func SplitID(id, form string) ([]string, error) {
	count := strings.Count(form, ":") + 1
	parts := strings.SplitN(strings.TrimSpace(id), ":", count)
	if len(parts) != count || slices.Contains(parts, "") {
		return nil, MalformedIDError(id, form)
	}
	return parts, nil
}

// MalformedIDError tells the user what form an import ID must have.
func MalformedIDError(id, form string) error {
	if strings.Contains(form, "MODEL:") {
		form += ", where MODEL is a model's UUID or name"
	}
	return fmt.Errorf("the ID %q is not of the form %s", id, form)
}
