package shim

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func TestCodec_hidesExtrasFromTheSDKAndRestoresThem(t *testing.T) {
	c := &codec{resourceType: testType()}
	for _, sent := range []Value{c.null(), object(Object{"id": "a", "units": Unknown, "bindings": []map[string]any{{"space": Unknown}}})} {
		wire := c.send(sent)
		received := c.receive(&wire)
		expectValue(t, received, sent)
		expectValue(t, c.fromSDK(wire, received), sent)
	}
	if c.err != nil {
		t.Error(c.err)
	}
}

func TestCodec_storedExtras(t *testing.T) {
	c := &codec{resourceType: testType()}
	stored := c.storedExtras(&tfprotov5.RawState{JSON: []byte(`{"id": "a", "bindings": [{"endpoint": null, "space": "alpha"}]}`)})
	expectValue(t, stored, object(Object{"bindings": []map[string]any{{"endpoint": nil, "space": "alpha"}}}))

	c.storedExtras(&tfprotov5.RawState{JSON: []byte(`{"bindings": 3}`)})
	if found := c.diagnostics(nil, c.exchange()); !failed(found) || !strings.Contains(found[0].Detail, "the stored bindings") {
		t.Errorf("a malformed extra gave %v, want an error that names it", found)
	}
}

func TestMemory_takesNoRoomOnceEmpty(t *testing.T) {
	if private := (Memory{}).into(Memory{Removing: true}.into(nil)); private != nil {
		t.Errorf("the private data is %s", private)
	}
}

func TestMemory_sharesPrivateDataWithTheSDK(t *testing.T) {
	private := Memory{Imported: true}.into([]byte(`{"schema_version":"1"}`))
	if !readMemory(private).Imported || !strings.Contains(string(private), `"schema_version":"1"`) {
		t.Errorf("the private data is %s", private)
	}
	for _, foreign := range []string{"", "null", "[1]", "not JSON"} {
		if readMemory([]byte(foreign)).Imported || !readMemory(Memory{Removing: true}.into([]byte(foreign))).Removing {
			t.Errorf("private data %q was not taken for empty", foreign)
		}
	}
}
