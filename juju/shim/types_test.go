package shim

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func TestCodec_hidesProtocolAttributesFromTheSDKAndRestoresThem(t *testing.T) {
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

func TestCodec_storedProtocolAttributes(t *testing.T) {
	c := &codec{resourceType: testType()}
	stored := c.storedProtocolAttributes(&tfprotov5.RawState{JSON: []byte(`{"id": "a", "bindings": [{"endpoint": null, "space": "alpha"}]}`)})
	expectValue(t, stored, object(Object{"bindings": []map[string]any{{"endpoint": nil, "space": "alpha"}}}))

	c.storedProtocolAttributes(&tfprotov5.RawState{JSON: []byte(`{"bindings": 3}`)})
	if found := c.diagnostics(nil, c.newRequest()); !failed(found) || !strings.Contains(found[0].Detail, "the stored bindings") {
		t.Errorf("a malformed attribute gave %v, want an error that names it", found)
	}
}
