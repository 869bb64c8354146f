package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

const printedSchema = `{"provider_schemas": {"juju": {"resource_schemas": {"juju_toy": {"block": {
	"attributes": {
		"name": {"type": "string", "optional": true, "computed": true},
		"note": {"type": "string", "optional": true},
		"ids": {"type": ["set", "string"], "computed": true}
	},
	"block_types": {"charm": {"nesting_mode": "list", "block": {"attributes": {"revision": {"type": "number", "computed": true}}}}}
}}}}}}`

func TestACreateFillsInOnlyWhatIsComputedAndUnset(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "schema.json")
	must(os.WriteFile(path, []byte(printedSchema), 0o644))
	schemas, err := readSchemas(path)
	must(err)
	s, ty := server{schemas: schemas}, schemas.ResourceSchemas["juju_toy"].ValueType()
	object := func(text string) *tfprotov5.DynamicValue { return &tfprotov5.DynamicValue{JSON: []byte(text)} }

	plan, err := s.PlanResourceChange(t.Context(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: "juju_toy", PriorState: object("null"), ProposedNewState: object(`{"name": "a", "charm": [{}]}`),
	})
	must(err)
	planned, err := plan.PlannedState.Unmarshal(ty)
	must(err)
	if planned.IsFullyKnown() {
		t.Errorf("the plan has nothing unknown: %v", planned)
	}
	applied, err := s.ApplyResourceChange(t.Context(), &tfprotov5.ApplyResourceChangeRequest{TypeName: "juju_toy", PlannedState: plan.PlannedState})
	must(err)
	got, err := applied.NewState.Unmarshal(ty)
	must(err)
	want, err := object(`{"name": "a", "ids": [], "charm": [{"revision": 0}]}`).Unmarshal(ty)
	must(err)
	if !got.Equal(want) {
		t.Errorf("the state is %v, want %v", got, want)
	}
}
