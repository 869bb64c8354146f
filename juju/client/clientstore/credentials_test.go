package clientstore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/juju/juju/cloud"
	"github.com/juju/juju/jujuclient"
	"golang.org/x/sync/errgroup"
)

func storeWith(t *testing.T, content string) string {
	t.Setenv("JUJU_DATA", t.TempDir())
	path := filepath.Join(os.Getenv("JUJU_DATA"), "credentials.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCredentials_takeTurnsWithJuju(t *testing.T) {
	storeWith(t, "")
	const each = 10
	juju := jujuclient.NewFileClientStore()
	// One pair at a time, since Juju gives up on the lock after a few seconds.
	for n := range each {
		var writers errgroup.Group
		writers.Go(func() error {
			return AddCredential(t.Context(), fmt.Sprint("ours", n), "x", Credential{AuthType: "empty"})
		})
		writers.Go(func() error {
			return juju.UpdateCredential(fmt.Sprint("theirs", n),
				cloud.CloudCredential{AuthCredentials: map[string]cloud.Credential{"x": cloud.NewEmptyCredential()}})
		})
		if err := writers.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	if all, err := juju.AllCredentials(); err != nil || len(all) != 2*each {
		t.Errorf("the store has %d clouds (%v), want %d", len(all), err, 2*each)
	}
}

func TestCredentials_removalKeepsTheRest(t *testing.T) {
	storeWith(t, `
credentials:
  maas:
    default-region: east
    default-credential: old
    old: {auth-type: oauth1, maas-oauth: one}
    kept: {auth-type: oauth1, maas-oauth: "007"}
`)
	if err := RemoveCredential(t.Context(), "maas", "old"); err != nil {
		t.Fatal(err)
	}
	left, err := jujuclient.NewFileClientStore().CredentialForCloud("maas")
	if err != nil {
		t.Fatal(err)
	}
	if left.DefaultRegion != "east" || left.DefaultCredential != "" || len(left.AuthCredentials) != 1 ||
		left.AuthCredentials["kept"].Attributes()["maas-oauth"] != "007" {
		t.Errorf("the store holds %+v", left)
	}
}

func TestCredentials_damagedFileIsNeitherQuotedNorOverwritten(t *testing.T) {
	const damaged = "credentials: hush"
	path := storeWith(t, damaged)
	err := PutCredential(t.Context(), "maas", "new", Credential{AuthType: "empty"})
	if err == nil || strings.Contains(err.Error(), "hush") || !strings.Contains(err.Error(), "line 1") {
		t.Errorf("got the error %v, want one that gives the line and does not quote it", err)
	}
	if content, err := os.ReadFile(path); err != nil || string(content) != damaged {
		t.Errorf("the file now holds %q (%v)", content, err)
	}
}
