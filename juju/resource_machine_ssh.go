package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/localfile"
	"terraform-provider-juju/juju/lifecycle"
)

func provisionManualMachine(ctx context.Context, op *lifecycle.Operation) (string, error) {
	user, address, err := canon.ParseSSHAddress(op.GetString("ssh_address"))
	if err != nil {
		return "", lifecycle.AttributeError("ssh_address", err)
	}
	var host client.ManualHost
	host.User, host.Address = cmp.Or(user, "ubuntu"), address
	if host.Key, err = readPrivateKey(op.GetString("private_key_file")); err != nil {
		return "", lifecycle.AttributeError("private_key_file", err)
	}
	if host.AuthorizedKeys, err = readPublicKeys(op.GetString("public_key_file")); err != nil {
		return "", lifecycle.AttributeError("public_key_file", err)
	}
	id, err := op.Model.ProvisionManualMachine(ctx, host)
	return id, lifecycle.AttributeError("ssh_address", err)
}

// readKeyFile also looks where Juju's CLI would: under ~/.ssh for a relative path.
func readKeyFile(path string) ([]byte, error) {
	if strings.Contains(path, "\n") || strings.Contains(path, "PRIVATE KEY") {
		return nil, errors.New("it must be the path of a file, not the key itself")
	}
	home, _ := os.UserHomeDir() // without one, the path is taken as it is
	if rest, ok := strings.CutPrefix(path, "~/"); ok && home != "" {
		path = filepath.Join(home, rest)
	}
	content, err := localfile.Small.Read(path)
	if errors.Is(err, os.ErrNotExist) && !filepath.IsAbs(path) && home != "" {
		if content, err := localfile.Small.Read(filepath.Join(home, ".ssh", path)); !errors.Is(err, os.ErrNotExist) {
			return content, err
		}
	}
	return content, err
}

func readPrivateKey(path string) (ssh.Signer, error) {
	content, err := readKeyFile(path)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey([]byte(canon.FileText(content)))
	if err != nil {
		return nil, fmt.Errorf("%s does not contain a private key without a passphrase: %w", path, err)
	}
	return key, nil
}

func readPublicKeys(path string) (keys []string, err error) {
	content, err := readKeyFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(canon.FileText(content), "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err != nil {
			return nil, fmt.Errorf("line %d of %s is not a public key", i+1, path) // not quoted, since it may be a private one
		}
		keys = append(keys, line)
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s contains no public key", path)
	}
	return keys, nil
}
