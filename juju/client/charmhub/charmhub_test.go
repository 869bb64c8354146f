package charmhub

import "testing"

func TestIsPublic(t *testing.T) {
	for address, want := range map[string]bool{
		"https://api.charmhub.io":             true,
		"https://API.charmhub.io/":            true,
		"https://api.charmhub.io:443":         true,
		"https://api.charmhub.io.example.com": false,
		"https://store.example.com":           false,
		"://":                                 false,
	} {
		if got := IsPublic(address); got != want {
			t.Errorf("IsPublic(%q) = %t, want %t", address, got, want)
		}
	}
}
