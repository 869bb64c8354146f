package kubernetes

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKubeconfig_badYAMLNamesItsLineAndAPathIsToldApart(t *testing.T) {
	for text, want := range map[string]string{"users:\n\t- token: hush\n": "(line 2)", "~/.kube/config": "not its path"} {
		if _, err := ParseKubeconfig(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestKubePlugin_aChildThatKeepsTheOutputOpenIsNotWaitedFor(t *testing.T) {
	// The child lives until the test's folder goes, or writes "late" after half a minute.
	dir := t.TempDir()
	const script = `echo '{"status":{"token":"abc"}}'
		(for _ in $(seq 30); do [ -d "$0" ] || exit; sleep 1; done; touch "$0/late") &`
	login, err := (&kubePlugin{Command: "sh", Args: []string{"-c", script, dir}}).run(t.Context())
	if err != nil || login.token != "abc" {
		t.Errorf("the token is %q: %v", login.token, err)
	}
	if _, err := os.Stat(filepath.Join(dir, "late")); err == nil {
		t.Error("the plugin's child was waited for")
	}
}

func TestKubeMaterial_refusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 1<<30)); err != nil {
		t.Fatal(err)
	}
	const want = "the file of the kubeconfig's certificate-authority cannot be read: it is larger than the limit of 4 MiB"
	if _, err := kubeMaterial("certificate-authority", "", path); err == nil || err.Error() != want {
		t.Errorf("the error is %v, want %q", err, want)
	}
}
