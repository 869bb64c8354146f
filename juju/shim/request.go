package shim

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Request is one call from Terraform about one object, and the response that is being built for it.
type Request struct {
	// TypeName is that of the resource or the data source. TerraformVersion is set only while the provider is configured.
	TypeName, TerraformVersion string
	// Config is null in a read, an import and a delete. PriorState is null in a create.
	Config, PriorState Value
	// NewState is the response. It starts as the proposed state in a plan, the
	// planned state in a create or an update, and the prior state in a read or a delete.
	NewState Value
	Private  PrivateState
	// FirstCall is set in a plan to create. In a replacement it has the private state that the plan of the old object returned.
	FirstCall *Request
	// SeparateRefresh is true in a plan by Terraform 0.12 or 0.13, which refresh in a process of their own.
	SeparateRefresh bool
	// Listing is true in an import that completes a result of a list. An importer that stores no ID takes it off that list.
	Listing bool

	resourceType *resourceType
	otherTypes   map[string]func() *resourceType // set in a plan
	written      []string                        // the paths that the provider set
	forceNew     []string
	diagnostics  []*tfprotov5.Diagnostic
}

type requestKey struct{}

// From returns the request that ctx belongs to.
func From(ctx context.Context) *Request { return ctx.Value(requestKey{}).(*Request) }

func (r *Request) in(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestKey{}, r)
}

// Set stores a Go value in NewState; encode lists the types that it takes. An empty value leaves
// an empty one alone, because Terraform would show a change from null to {} as a difference.
func (r *Request) Set(path string, value any) {
	current := r.NewState.At(path)
	encoded := Value{encodeAttribute(value, current.raw.Type())}
	if _, exact := value.(Value); !exact && current.raw.Type() != cty.Bool && encoded.Equivalent(current) {
		encoded = current
	}
	r.SetExactly(path, encoded)
}

// SetExactly is Set, except that it also turns null into an empty collection, or the reverse.
func (r *Request) SetExactly(path string, value any) {
	r.NewState = Value{with(r.NewState.raw, path, encodeAttribute(value, r.NewState.At(path).raw.Type()))}
	r.written = append(r.written, path)
}

// SetIfUnknown is Set for a value that the plan left unknown. A planned value stays.
func (r *Request) SetIfUnknown(path string, value any) {
	if !r.NewState.At(path).IsWhollyKnown() {
		r.Set(path, value)
	}
}

// UsePrior copies values from PriorState to NewState. In a plan, it means that they do not change.
func (r *Request) UsePrior(paths ...string) {
	for _, path := range paths {
		prior := r.PriorState.At(path)
		if prior.IsNull() && r.resourceType != nil && r.resourceType.blocks[path] {
			r.SetExactly(path, []Object{}) // Terraform takes no null for a list of blocks
		} else {
			r.SetExactly(path, prior)
		}
	}
}

// HasChange reports whether NewState differs from PriorState at any of the paths. An unknown value differs.
func (r *Request) HasChange(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return !r.NewState.At(path).Equivalent(r.PriorState.At(path)) })
}

// ForceNew makes the plan replace the object because of the attribute at path.
func (r *Request) ForceNew(path string) {
	r.NewState.At(path) // panics on a path that the schema lacks
	r.forceNew = append(r.forceNew, path)
}

// ForceNewPaths lists the paths that were given to ForceNew.
func (r *Request) ForceNewPaths() []string { return r.forceNew }

// CancelForceNew undoes every call to ForceNew.
func (r *Request) CancelForceNew() { r.forceNew = nil }

// Discards reports whether the plan has come across a matching stored object of another type that gets no plan of its own,
// because it has left the configuration or is tainted.
func (r *Request) Discards(ctx context.Context, typeName string, matches func(stored Value) bool) bool {
	return len(r.otherTypes[typeName]().stored.unplanned(ctx, func(o storedObject) bool { return matches(o.Value) })) > 0
}

// Refreshed reports whether this process has read the prior state. It has not when Terraform plans again during apply.
func (r *Request) Refreshed() bool {
	object, _ := r.resourceType.stored.get(idOf(r.PriorState))
	return object.refreshed
}

// Replaced returns the stored object that Terraform has just planned to replace, in the second call of a replacement.
func (r *Request) Replaced() (Value, bool) {
	object, found := r.resourceType.stored.get(plannedIDKey.Get(r.FirstCall))
	return object.Value, found
}

// Unplanned is an object in the state that Terraform has not planned to keep or update: it is destroyed or tainted.
type Unplanned struct {
	Value
	// Destroyed is true if Terraform planned to destroy it. Otherwise it is tainted. Before Terraform 1.3 this is always
	// false.
	Destroyed bool
	// Refreshed is true if this process has read it.
	Refreshed bool
}

// FindUnplanned returns such objects of this type. matches is called again and again, so it must be quick.
func (r *Request) FindUnplanned(ctx context.Context, matches func(Unplanned) bool) (found []Unplanned) {
	export := func(o storedObject) Unplanned { return Unplanned{o.Value, o.stage == plannedToDestroy, o.refreshed} }
	for _, object := range r.resourceType.stored.unplanned(ctx, func(o storedObject) bool { return matches(export(o)) }) {
		found = append(found, export(object))
	}
	return found
}

// ForRead returns a request that reads the prior state again, and leaves this one's response alone.
func (r *Request) ForRead() *Request {
	read := r.resourceType.newRequest()
	read.PriorState, read.NewState, read.Private = r.PriorState, r.PriorState, maps.Clone(r.Private)
	return read
}

// AddWarning adds a warning to the response. path may be "".
func (r *Request) AddWarning(path, summary, detail string) {
	r.report(tfprotov5.DiagnosticSeverityWarning, path, summary, detail)
}

// AddError adds an error to the response. path may be "".
func (r *Request) AddError(path, summary, detail string) {
	r.report(tfprotov5.DiagnosticSeverityError, path, summary, detail)
}

func (r *Request) report(severity tfprotov5.DiagnosticSeverity, path, summary, detail string) {
	r.diagnostics = append(r.diagnostics, &tfprotov5.Diagnostic{
		Severity: severity, Summary: summary, Detail: detail, Attribute: attributePath(path),
	})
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
