package cli

import (
	"runtime/debug"
	"testing"
)

func TestDescribeBuild(t *testing.T) {
	recorded := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}, {Key: "vcs.modified", Value: modified},
		}
	}
	for want, got := range map[string]string{
		"0.2.0":                           describeBuild("0.2.0", "fedcba987654", recorded("true")),
		"dev (commit fedcba987654)":       describeBuild("", "fedcba987654", recorded("true")),
		"dev (commit 0123456789ab)":       describeBuild("", "", recorded("false")),
		"dev (commit 0123456789ab-dirty)": describeBuild("", "", recorded("true")),
		"dev (commit not recorded)":       describeBuild("", "", nil),
	} {
		if got != want {
			t.Errorf("the version is %q, want %q", got, want)
		}
	}
}
