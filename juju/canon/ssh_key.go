package canon

import (
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

// jujuCommentPrefix is what Juju puts before a key's comment on a machine.
const jujuCommentPrefix = "Juju:"

type authorizedKey struct {
	options []string
	key     ssh.PublicKey
	comment string
}

// SSHKey returns a public key as one authorized_keys line, with single spaces and without Juju's
// prefix on the comment.
func SSHKey(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	parsed, err := parseSSHKey(text)
	if err != nil {
		return "", err
	}
	key := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(parsed.key)))
	return strings.TrimSpace(strings.Join(parsed.options, ",") + " " + key + " " + parsed.comment), nil
}

// SSHKeyEqual reports whether a and b hold the same key, options and comment.
func SSHKeyEqual(a, b string) bool {
	return equalBy(SSHKey, a, b)
}

// SSHKeyFingerprint returns the MD5 fingerprint, with colons, by which Juju identifies a key.
func SSHKeyFingerprint(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	parsed, err := parseSSHKey(text)
	if err != nil {
		return "", err
	}
	return ssh.FingerprintLegacyMD5(parsed.key), nil
}

// SSHKeySHA256 returns the fingerprint by which Juju 4 identifies a key, or "" if text does not parse.
func SSHKeySHA256(text string) string {
	parsed, err := parseSSHKey(text)
	if err != nil {
		return ""
	}
	return ssh.FingerprintSHA256(parsed.key)
}

// SSHKeySameAccess reports whether a and b hold the same key and options, whatever their comments.
func SSHKeySameAccess(a, b string) bool {
	return equalBy(func(text string) (string, error) {
		parsed, err := parseSSHKey(text)
		return strings.Join(parsed.options, ",") + " " + SSHKeySHA256(text), err
	}, a, b)
}

// SSHKeyComment returns a key's comment as SSHKey spells it, or "" if text does not parse.
func SSHKeyComment(text string) string {
	parsed, err := parseSSHKey(text)
	if err != nil {
		return ""
	}
	return parsed.comment
}

func parseSSHKey(text string) (authorizedKey, error) {
	line := strings.TrimSpace(FileText([]byte(text)))
	if strings.Contains(line, "PRIVATE KEY-----") {
		return authorizedKey{}, invalidSSHKey("it is a private key, and the public one is needed")
	}
	if strings.ContainsAny(line, "\r\n") {
		return authorizedKey{}, invalidSSHKey("it must be one key on one line")
	}
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return authorizedKey{}, invalidSSHKey("it is not a key type followed by the key in base64")
	}
	comment = strings.Join(strings.Fields(comment), " ")
	for strings.HasPrefix(comment, jujuCommentPrefix) {
		comment = strings.TrimSpace(strings.TrimPrefix(comment, jujuCommentPrefix))
	}
	return authorizedKey{options: options, key: key, comment: comment}, nil
}

// invalidSSHKey does not quote the text, which may be a private key given by mistake.
func invalidSSHKey(cause string) error {
	return fmt.Errorf("invalid SSH public key: %s; a valid example is %q", cause, "ssh-ed25519 AAAAC3Nz... user@host")
}
