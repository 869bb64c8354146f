package lifecycle

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func TestRecreate_keepsAnObjectWhoseSuccessorHasFailed(t *testing.T) {
	meta := &ProviderMeta{}
	operation := func(id string) *Operation {
		object := shim.ValueOf(cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)}))
		return &Operation{
			Request: &shim.Request{PriorState: nullLike(object), NewState: object}, Meta: meta, resource: &Resource{Kind: "user"},
		}
	}
	ctx, giveUp := context.WithCancel(t.Context())
	err := meta.recreates.create(ctx, operation(""), func(context.Context, *Operation) error {
		giveUp()
		return &client.AlreadyExistsError{Kind: "user", Name: "dev", ID: "user:dev"}
	})
	if err == nil {
		t.Fatal("the Create succeeded")
	}
	if err := meta.recreates.requireSuccessor(operation("user:dev")); err == nil || !strings.Contains(err.Error(), "Apply again") {
		t.Errorf("the Delete of the object in the way: got %v, want advice to apply again", err)
	}
	if err := meta.recreates.requireSuccessor(operation("user:other")); err != nil {
		t.Errorf("the Delete of another object: %v", err)
	}
}
