package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/shim"
)

var stepsSchema = map[string]*schema.Schema{
	"first":   {Type: schema.TypeString, Optional: true},
	"second":  {Type: schema.TypeString, Optional: true},
	"third":   {Type: schema.TypeString, Optional: true},
	"setting": {Type: schema.TypeString, Optional: true},
}

func succeed(context.Context, *Operation) error { return nil }

// applyUpdate changes every attribute from "old" to "new" through the protocol, and returns what is stored and what is reported.
func applyUpdate(t *testing.T, meta *ProviderMeta, second Func) (stored map[string]string, errs []string) {
	t.Helper()
	r := &Resource{Kind: "thing", Name: NameFrom()}
	resource := r.Define(&schema.Resource{
		UpdateWithoutTimeout: r.Update([]Step{
			StateOnly("setting"), UpdateStep(succeed, "first"), UpdateStep(second, "second"), UpdateStep(succeed, "third"),
		}),
		Schema: maps.Clone(stepsSchema),
	})
	provider := &schema.Provider{}
	provider.SetMeta(meta)
	ty := resource.CoreConfigSchema().ImpliedType()
	object := func(value string) *tfprotov5.DynamicValue {
		attributes := map[string]cty.Value{"id": cty.StringVal("a"), "timeouts": cty.NullVal(ty.AttributeType("timeouts"))}
		for name := range stepsSchema {
			attributes[name] = cty.StringVal(value)
		}
		packed, err := msgpack.Marshal(cty.ObjectVal(attributes), ty)
		if err != nil {
			t.Fatal(err)
		}
		return &tfprotov5.DynamicValue{MsgPack: packed}
	}
	server := shim.NewServer(shim.Provider{Provider: provider, Resources: map[string]shim.Resource{"thing": resource}})
	resp, err := server.ApplyResourceChange(t.Context(), &tfprotov5.ApplyResourceChangeRequest{
		TypeName: "thing", PriorState: object("old"), PlannedState: object("new"), Config: object("new"),
	})
	if err != nil {
		t.Fatal(err)
	}
	state, err := msgpack.Unmarshal(resp.NewState.MsgPack, ty)
	if err != nil {
		t.Fatal(err)
	}
	stored = map[string]string{}
	for name := range stepsSchema {
		stored[name] = shim.ValueOf(state).At(name).AsString()
	}
	for _, diagnostic := range resp.Diagnostics {
		errs = append(errs, diagnostic.Summary)
	}
	return stored, errs
}

func TestUpdate_storesOnlyWhatHappened(t *testing.T) {
	settings, err := transport.Explicit(transport.Input{Addresses: "127.0.0.1:1", Username: "admin", Password: "secret"}, "the test")
	if err != nil {
		t.Fatal(err)
	}
	connected := &ProviderMeta{Controller: client.New(settings), interrupted: t.Context()}
	failed := []string{"Cannot update thing"}
	for name, c := range map[string]struct {
		meta                 *ProviderMeta
		step                 Func
		first, second, third string
		errs                 []string
	}{
		"success":       {connected, succeed, "new", "new", "new", nil},
		"no controller": {&ProviderMeta{interrupted: t.Context()}, succeed, "old", "old", "old", failed},
		"a refusal":     {connected, func(context.Context, *Operation) error { return errors.New("no") }, "new", "old", "old", failed},
		"half a step": {connected, func(_ context.Context, op *Operation) error {
			op.SetPartial("second", "half")
			return errors.New("no")
		}, "new", "half", "old", failed},
		"a panic": {
			connected, func(context.Context, *Operation) error { panic("a bug") },
			"new", "old", "old", []string{"The Juju provider met an internal error"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			stored, errs := applyUpdate(t, c.meta, c.step)
			want := map[string]string{"setting": "new", "first": c.first, "second": c.second, "third": c.third}
			if !maps.Equal(stored, want) || !slices.Equal(errs, c.errs) {
				t.Errorf("it stored %v and reported %q, want %v and %q", stored, errs, want, c.errs)
			}
		})
	}
}

func TestDefine_refusesAnAttributeThatNoStepNames(t *testing.T) {
	defer func() {
		if got, want := fmt.Sprint(recover()), `no update step of the thing names the attribute "third"`; got != want {
			t.Errorf("the panic is %q, want %q", got, want)
		}
	}()
	r := &Resource{Kind: "thing"}
	r.Define(&schema.Resource{
		UpdateWithoutTimeout: r.Update([]Step{StateOnly("setting"), UpdateStep(succeed, "first", "second")}),
		Schema:               maps.Clone(stepsSchema),
	})
}
