package mongod

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// advice names the only series that works. Earlier ones lack what Juju's transactions need, and later ones have dropped
// the wire protocol that Juju's driver speaks.
const advice = `The sandbox needs the mongod of MongoDB 5.0. To get it from conda-forge, with micromamba, mamba or conda:

  micromamba create --yes --prefix "$HOME/mongodb" --channel conda-forge mongodb=5.0.3
  export MONGOD="$HOME/mongodb/bin/mongod"

The sandbox takes the one that -mongod names, or else MONGOD, or else the one on the PATH.`

var versionLine = regexp.MustCompile(`db version v(\S+)`)

// Find returns the path of a mongod, given as a path or a name, once it has proved to be of a version that works.
func Find(ctx context.Context, binary string) (string, error) {
	path, err := exec.LookPath(binary)
	if err != nil {
		return "", fmt.Errorf("cannot find mongod: %w\n\n%s", err, advice)
	}
	output, err := exec.CommandContext(ctx, path, "--version").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s does not run: %w\n%s\n\n%s", path, err, bytes.TrimSpace(output), advice)
	}
	switch found := versionLine.FindStringSubmatch(string(output)); {
	case found == nil:
		return "", fmt.Errorf("%s is not MongoDB's server\n\n%s", path, advice)
	case !strings.HasPrefix(found[1], "5.0."):
		return "", fmt.Errorf("%s is MongoDB %s\n\n%s", path, found[1], advice)
	}
	return path, nil
}
