package client

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestPlacementFits(t *testing.T) {
	for _, c := range []struct {
		id, directive string
		want          bool
	}{
		{"3", "", true}, {"3", "zone=a", true}, {"3", "lxd", false},
		{"3/lxd/0", "", false}, {"3/lxd/0", "lxd", true}, {"3/lxd/0", "lxd:3", true},
		{"3/lxd/0", "lxd:30", false}, {"3/lxd/0", "kvm:3", false},
		{"3/kvm/1/lxd/0", "lxd:3/kvm/1", true}, {"3/kvm/1/lxd/0", "lxd:3", false},
	} {
		if got := PlacementFits(c.id, c.directive); got != c.want {
			t.Errorf("PlacementFits(%q, %q) = %v", c.id, c.directive, got)
		}
	}
}

func TestParseSurvey(t *testing.T) {
	const sound = "Welcome!\nbase=ubuntu@24.04\narch=aarch64\ncores=8\nmemory-kib=2097152\nagents=0\n"
	args, err := parseSurvey(sound)
	if err != nil || baseText(*args.Base) != "ubuntu@24.04" || args.HardwareCharacteristics.String() != "arch=arm64 cores=8 mem=2048M" {
		t.Errorf("got %+v, %v", args, err)
	}
	for _, faulty := range []string{"", strings.Replace(sound, "24.04", "", 1), strings.Replace(sound, "cores=8", "cores=", 1), strings.Replace(sound, "agents=0", "agents=1", 1)} {
		if _, err := parseSurvey(faulty); err == nil {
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

func TestSurveyScript(t *testing.T) {
	// A rolling release has no version, and this computer may have an agent.
	args, err := parseSurvey(runInBash(t, t.TempDir(), "VERSION_ID=1\n"+surveyScript) + "agents=0\n")
	if hardware := args.HardwareCharacteristics; err != nil || *hardware.CpuCores == 0 || *hardware.Mem == 0 {
		t.Errorf("got %+v, %v", args, err)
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
