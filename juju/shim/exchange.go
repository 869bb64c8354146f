package shim

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Exchange is one request from Terraform, in Terraform's own types, and what the provider adds to the answer.
type Exchange struct {
	// Config is null in a read, an import and a delete. Prior is null in a create.
	Config, Prior Value
	// State is the answer so far. It starts as the proposed, planned or stored object.
	State Value
	// Memory is kept with the object from one run to the next.
	Memory Memory

	kind        *resourceType
	written     []string // paths that Set changed
	replace     []string
	diagnostics []*tfprotov5.Diagnostic
}

// Memory holds facts about an object that belong in no attribute.
type Memory struct {
	// Imported is true if the object was imported, so that its state may lack inputs that the plan has.
	Imported bool `json:"imported,omitempty"`
	// Unclaimed lists, by attribute, the map keys that an import found and no plan has named yet.
	Unclaimed map[string][]string `json:"unclaimed,omitempty"`
	// Removing is true after a delete that did not finish.
	Removing bool `json:"removing,omitempty"`
	// Hashes fingerprints an application's uploaded images, whose references Juju does not show again.
	Hashes map[string]string `json:"hashes,omitempty"`
	// Constraints are those that a machine was asked for with, before Juju added the model's.
	Constraints string `json:"constraints,omitempty"`
	// Revision is that of the content last sent to a secret, or 0. A checksum would let a short secret be guessed.
	Revision int `json:"revision,omitempty"`
	// Units lists those that were given something that Juju does not show again.
	Units []string `json:"units,omitempty"`
	// PlannedID carries an object's ID from the first plan call of a replacement to the second.
	PlannedID string `json:"planned_id,omitempty"`
}

const memoryKey = "terraform-provider-juju"

func readMemory(private []byte) Memory {
	var stored map[string]json.RawMessage
	var memory Memory
	// Private data that another provider wrote holds nothing of ours.
	if json.Unmarshal(private, &stored) == nil {
		_ = json.Unmarshal(stored[memoryKey], &memory)
	}
	return memory
}

// into adds the memory to the SDK's own private data.
func (m Memory) into(private []byte) []byte {
	var stored map[string]json.RawMessage
	if json.Unmarshal(private, &stored) != nil || stored == nil {
		stored = map[string]json.RawMessage{}
	}
	stored[memoryKey], _ = json.Marshal(m) // plain fields
	if string(stored[memoryKey]) == "{}" {
		delete(stored, memoryKey)
	}
	if len(stored) == 0 {
		return nil
	}
	merged, _ := json.Marshal(stored) // only what came from JSON
	return merged
}

type exchangeKey struct{}

// From returns the exchange of the request that ctx belongs to.
func From(ctx context.Context) *Exchange { return ctx.Value(exchangeKey{}).(*Exchange) }

func (x *Exchange) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// Set puts a value into the answer; encode lists what it takes. A blank that
// is already there keeps its spelling, so that null and {} never trade places.
func (x *Exchange) Set(path string, value any) {
	current := x.State.At(path)
	encoded := Value{encodeAttribute(value, current.raw.Type())}
	if _, exact := value.(Value); !exact && current.raw.Type() != cty.Bool && encoded.Same(current) {
		encoded = current
	}
	x.SetExactly(path, encoded)
}

// SetExactly is Set without regard for the spelling that is there.
func (x *Exchange) SetExactly(path string, value any) {
	x.State = Value{with(x.State.raw, path, encodeAttribute(value, x.State.At(path).raw.Type()))}
	x.written = append(x.written, path)
}

// Fill is Set for a value that the plan left unknown. A planned value stays.
func (x *Exchange) Fill(path string, value any) {
	if !x.State.At(path).Known() {
		x.Set(path, value)
	}
}

// Keep puts the stored values back: in a plan they do not change, and in an apply they did not.
func (x *Exchange) Keep(paths ...string) {
	for _, path := range paths {
		prior := x.Prior.At(path)
		if prior.Null() && x.kind != nil && x.kind.blocks[path] {
			x.SetExactly(path, []Object{})
		} else {
			x.SetExactly(path, prior)
		}
	}
}

// Changes reports whether the answer differs from the stored object at any of the paths.
func (x *Exchange) Changes(paths ...string) bool {
	for _, path := range paths {
		if !x.State.At(path).Same(x.Prior.At(path)) {
			return true
		}
	}
	return false
}

// Replace makes a plan replace the object because of the attribute at path.
func (x *Exchange) Replace(path string) { x.replace = append(x.replace, path) }

// Replacements lists the paths that were given to Replace.
func (x *Exchange) Replacements() []string { return x.replace }

// Replaced finds the stored object that a plan to create is really replacing.
// Terraform does not say: a tainted object is planned as if there were none.
// matches recognises it among the stored objects that get no plan of their own.
func (x *Exchange) Replaced(ctx context.Context, matches func(stored Value) bool) (Value, bool) {
	if object, ok := x.kind.stored.get(x.Memory.PlannedID); ok {
		return object, true
	}
	return x.kind.stored.abandoned(ctx, ownPlanWait, matches)
}

// Unplanned lists the stored objects of this type that no plan has accounted for so far.
func (x *Exchange) Unplanned() (objects []Value) {
	for _, object := range x.kind.stored.unplanned() {
		objects = append(objects, object.Value)
	}
	return objects
}

// Scratch returns an exchange for reading the stored object without touching the answer.
func (x *Exchange) Scratch() *Exchange {
	return &Exchange{Config: x.kind.null(), Prior: x.Prior, State: x.Prior, Memory: readMemory(x.Memory.into(nil)), kind: x.kind}
}

// Warn adds a warning to the answer. path may be "".
func (x *Exchange) Warn(path, summary, detail string) {
	x.report(tfprotov5.DiagnosticSeverityWarning, path, summary, detail)
}

// Fail adds an error to the answer. path may be "".
func (x *Exchange) Fail(path, summary, detail string) {
	x.report(tfprotov5.DiagnosticSeverityError, path, summary, detail)
}

func (x *Exchange) report(severity tfprotov5.DiagnosticSeverity, path, summary, detail string) {
	x.diagnostics = append(x.diagnostics, &tfprotov5.Diagnostic{Severity: severity, Summary: summary, Detail: detail, Attribute: attributePath(path)})
}

func attributePath(path string) *tftypes.AttributePath {
	if path == "" {
		return nil
	}
	result := tftypes.NewAttributePath()
	for step := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(step); err == nil {
			result = result.WithElementKeyInt(index)
		} else {
			result = result.WithAttributeName(step)
		}
	}
	return result
}
