package shim

import "testing"

const (
	flagKey  PrivateKey[bool]     = "flag"
	namesKey PrivateKey[[]string] = "names"
)

func TestPrivateState_takesNoRoomOnceEmpty(t *testing.T) {
	r := &Request{}
	flagKey.Set(r, true)
	namesKey.Set(r, []string{"a"})
	stored := r.Private.mergeInto(nil)
	flagKey.Set(r, false)
	namesKey.Set(r, []string{})
	if private := r.Private.mergeInto(stored); private != nil {
		t.Errorf("the private data is %s", private)
	}
}

func TestPrivateState_keepsWhatOthersStored(t *testing.T) {
	const stored = `{"schema_version":"1","terraform-provider-juju":{"other":7}}`
	r := &Request{Private: decodePrivateState([]byte(stored))}
	flagKey.Set(r, true)
	want := `{"schema_version":"1","terraform-provider-juju":{"flag":true,"other":7}}`
	if got := string(r.Private.mergeInto([]byte(stored))); got != want {
		t.Errorf("the private data is %s, want %s", got, want)
	}
}

func TestPrivateState_ignoresForeignData(t *testing.T) {
	for _, foreign := range []string{"", "null", "[1]", "not JSON"} {
		r := &Request{Private: decodePrivateState([]byte(foreign))}
		if flagKey.Get(r) {
			t.Errorf("private data %q sets a key", foreign)
		}
		flagKey.Set(r, true)
		if got, want := string(r.Private.mergeInto([]byte(foreign))), `{"terraform-provider-juju":{"flag":true}}`; got != want {
			t.Errorf("private data %q becomes %s, want %s", foreign, got, want)
		}
	}
}
