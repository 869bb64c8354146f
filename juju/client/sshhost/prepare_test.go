package sshhost

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestParseFacts(t *testing.T) {
	const sound = "Welcome!\nbase=ubuntu@24.04\narch=aarch64\ncores=8\nmemory-kib=2097152\nagents=0\n"
	facts, err := parseFacts(sound)
	if err != nil || facts != (Facts{Base: "ubuntu@24.04", Arch: "arm64", Cores: 8, MemoryMiB: 2048}) {
		t.Errorf("got %+v, %v", facts, err)
	}
	for _, faulty := range []string{
		"", strings.Replace(sound, "24.04", "", 1),
		strings.Replace(sound, "cores=8", "cores=", 1), strings.Replace(sound, "agents=0", "agents=1", 1),
	} {
		if _, err := parseFacts(faulty); err == nil {
			t.Errorf("accepted %q", faulty)
		}
	}
}

func runInBash(t *testing.T, home, script string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the scripts are for Linux")
	}
	bash := exec.CommandContext(t.Context(), "bash", "-c", script)
	bash.Env = append(os.Environ(), "HOME="+home)
	output, err := bash.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func TestFactsScript(t *testing.T) {
	// A rolling release has no version, and this computer may have an agent.
	facts, err := parseFacts(runInBash(t, t.TempDir(), "VERSION_ID=1\n"+factsScript) + "agents=0\n")
	if err != nil || facts.Cores == 0 || facts.MemoryMiB == 0 {
		t.Errorf("got %+v, %v", facts, err)
	}
}

func TestAuthorizeScript(t *testing.T) {
	const stayThisUser = "set -e\nsu() { /bin/sh -c \"$5\"; }\n"
	const awkward = `ssh-ed25519 AAAA it's $(echo run) "%s" \n`
	home := t.TempDir()
	runInBash(t, home, stayThisUser+authorizeScript([]string{"ssh-rsa OLD"}))
	runInBash(t, home, stayThisUser+authorizeScript([]string{awkward, "ssh-rsa OLD", awkward}))
	got, err := os.ReadFile(filepath.Join(home, ".ssh", "authorized_keys"))
	if want := "\nssh-rsa OLD\n\n" + awkward + "\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
