package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// The linker sets version in a release, and commit in a build by make. Go can record the commit by itself,
// but not in a linked worktree, and not where GOFLAGS has -buildvcs=false.
var version, commit string

// Version returns the version of a release, and for any other build its commit.
func Version() string {
	var settings []debug.BuildSetting
	if info, ok := debug.ReadBuildInfo(); ok {
		settings = info.Settings
	}
	return describeBuild(version, commit, settings)
}

func describeBuild(release, linkedCommit string, settings []debug.BuildSetting) string {
	var revision, dirty string
	for _, setting := range settings {
		switch {
		case setting.Key == "vcs.revision":
			revision = fmt.Sprintf("%.12s", setting.Value)
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "-dirty"
		}
	}
	return cmp.Or(release, "dev (commit "+cmp.Or(linkedCommit, revision+dirty, "not recorded")+")")
}
