package client

import (
	"slices"
	"testing"
)

// Staging refuses each stale resource that the charm does not declare.
func TestStaleResources_onlyAnImportedPinLapses(t *testing.T) {
	declared, err := ReadLocalCharm(archiveWith(t, "metadata.yaml", plainMetadata))
	if err != nil {
		t.Fatal(err)
	}
	spec := ResourceSpec{Sources: map[string]string{"imported": "1", "written": "1"}, Imported: []string{"imported"}}
	if stale := (Refresh{Resources: spec}).staleResources(declared, nil, true); !slices.Equal(stale, []string{"written"}) {
		t.Errorf("the stale resources are %q, want only the written one", stale)
	}
}
