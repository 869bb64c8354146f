package shim

import (
	"encoding/json"
	"slices"
)

// PrivateState is what Terraform stores with an object and never shows. It is read and written through a PrivateKey.
type PrivateState map[string]json.RawMessage

// PrivateKey names one value of type T in private state. Its name and its JSON are part of the state format.
type PrivateKey[T any] string

// plannedIDKey carries an object's ID from the first plan call of a replacement to the second.
const plannedIDKey PrivateKey[string] = "planned_id"

// Get returns the stored value, or the zero value if there is none.
func (k PrivateKey[T]) Get(r *Request) (value T) {
	_ = json.Unmarshal(r.Private[string(k)], &value)
	return value
}

// Set stores a value. An empty one is left out, since Terraform writes the whole state after each resource.
func (k PrivateKey[T]) Set(r *Request, value T) {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	if r.Private == nil {
		r.Private = PrivateState{}
	}
	r.Private[string(k)] = encoded
	if slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(encoded)) {
		delete(r.Private, string(k))
	}
}

// privateStateMember is where PrivateState sits in the JSON object that also holds the SDK's private data.
const privateStateMember = "terraform-provider-juju"

func decodePrivateState(private []byte) (state PrivateState) {
	var members map[string]json.RawMessage
	// Private data that another provider wrote holds nothing of ours.
	if json.Unmarshal(private, &members) == nil {
		_ = json.Unmarshal(members[privateStateMember], &state)
	}
	return state
}

// mergeInto adds the state to the SDK's private data.
func (p PrivateState) mergeInto(private []byte) []byte {
	var members map[string]json.RawMessage
	if json.Unmarshal(private, &members) != nil || members == nil {
		members = map[string]json.RawMessage{}
	}
	delete(members, privateStateMember)
	if len(p) > 0 {
		members[privateStateMember], _ = json.Marshal(p) // every part is valid JSON already
	}
	if len(members) == 0 {
		return nil
	}
	merged, _ := json.Marshal(members)
	return merged
}
