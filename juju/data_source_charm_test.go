package juju

import (
	"strings"
	"testing"
)

func TestStoreURL(t *testing.T) {
	const public, local, private = "https://api.charmhub.io", "http://127.0.0.1:8080", "https://store.example.test"
	for _, c := range []struct{ configured, variable, want string }{
		{"", "", ""},
		{"", local + "\n", local},
		{public, "", public},
		{public, local, local},
		{public + "/", local, local},
		{private, local, private},
		{private, "not a URL", private},
	} {
		t.Setenv("CHARMHUB_URL", c.variable)
		if got, err := storeURL(c.configured); err != nil || got != c.want {
			t.Errorf("store_url %q with CHARMHUB_URL %q gives %q and error %v, want %q", c.configured, c.variable, got, err, c.want)
		}
	}
}

func TestStoreURL_malformedVariable(t *testing.T) {
	t.Setenv("CHARMHUB_URL", "store.example.test")
	for _, configured := range []string{"", "https://api.charmhub.io"} {
		if got, err := storeURL(configured); err == nil || !strings.Contains(err.Error(), "CHARMHUB_URL is not valid") {
			t.Errorf("store_url %q gives %q and error %v, want an error that names the variable", configured, got, err)
		}
	}
}
