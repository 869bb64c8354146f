package acctest

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/keymanager"
	jujussh "github.com/juju/utils/v3/ssh"
	"golang.org/x/crypto/ssh"

	"terraform-provider-juju/acctest/harness"
)

// numberedKey returns the same public key for the same number, and its fingerprint.
func numberedKey(tf *harness.Test, n byte) (line, fingerprint string) {
	key, err := ssh.NewPublicKey(ed25519.PublicKey(bytes.Repeat([]byte{n}, ed25519.PublicKeySize)))
	tf.Must(err)
	return fmt.Sprintf("%s key%d@example.test", bytes.TrimSpace(ssh.MarshalAuthorizedKey(key)), n), ssh.FingerprintLegacyMD5(key)
}

// numberedKeysIn lists the comments of the model's numbered keys.
func numberedKeysIn(tf *harness.Test) []string {
	results, err := keymanager.NewClient(tf.Juju.Conn(tf.Model)).ListKeys(jujussh.FullKeys, "admin")
	tf.Must(err)
	var comments []string
	for _, line := range results[0].Result {
		if comment, ok := strings.CutSuffix(strings.Fields(line)[2], "@example.test"); ok {
			comments = append(comments, comment)
		}
	}
	slices.Sort(comments)
	return comments
}

func TestSSHKey_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	uuid := tf.Juju.AddModel(tf.Model)
	var lines, fingerprints [6]string
	for n := range lines {
		lines[n], fingerprints[n] = numberedKey(tf, byte(n))
	}
	plan := func(keys ...string) string {
		// file() ends in a newline. An output may hold the payload, which is not sensitive.
		return fmt.Sprintf(`
			locals { keys = split("|", %q) }
			resource "juju_ssh_key" "each" {
			  count   = length(local.keys)
			  model   = local.model
			  payload = "${local.keys[count.index]}\n"
			}
			output "first" { value = trimspace(juju_ssh_key.each[0].payload) }`, strings.Join(keys, "|"))
	}
	tf.Apply(plan(lines[1:5]...))
	harness.Equal(t, numberedKeysIn(tf), []string{"key1", "key2", "key3", "key4"})
	tf.ExpectAttr("juju_ssh_key.each[0]", "id", "sshkey:"+uuid+":"+fingerprints[1])

	// Keys that shift from one resource to the next all stay, and a comment can change.
	shifted := plan(lines[2], lines[3], strings.Replace(lines[4], "key4", "renamed", 1))
	tf.Apply(shifted)
	harness.Equal(t, numberedKeysIn(tf), []string{"key2", "key3", "renamed"})
	tf.Reimport("juju_ssh_key.each[1]", "sshkey:"+tf.Model+":key3@example.test")

	// A key that was removed by hand comes back, or is simply done with if it has left the configuration.
	keys := keymanager.NewClient(tf.Juju.Conn(tf.Model))
	_, err := keys.DeleteKeys("admin", "key3@example.test")
	tf.Must(err)
	tf.ApplyOnly(shifted)
	harness.Equal(t, numberedKeysIn(tf), []string{"key2", "key3", "renamed"})
	_, err = keys.DeleteKeys("admin", "key3@example.test")
	tf.Must(err)
	tf.ApplyOnly(plan(lines[5]), "-refresh=false")
	harness.Equal(t, numberedKeysIn(tf), []string{"key5"})

	_, err = keys.AddKeys("admin", lines[0])
	tf.Must(err)
	tf.Destroy()
	harness.Equal(t, numberedKeysIn(tf), []string{"key0"})
}

// The sandbox's models start with no key, not even Juju's own.
func TestSSHKey_lastKeyStaysWithAWarning(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	tf.Juju.AddModel(tf.Model)
	only := func(n byte) string {
		line, _ := numberedKey(tf, n)
		return inModelHCL("juju_ssh_key", fmt.Sprint("key", n), fmt.Sprintf("payload = %q", line))
	}
	tf.ApplyOnly(only(1))
	// Neither a replacement nor a successor trips over the key that could not go first.
	tf.Run("taint", "juju_ssh_key.key1").ExpectSuccess()
	tf.ApplyOnly(only(1))
	tf.ApplyOnly(only(2))
	tf.Destroy().ExpectWarning("key2@example.test", "last SSH key")
	harness.Equal(t, numberedKeysIn(tf), []string{"key2"})

	// A later run takes it over, even under another comment. A key that a resource has is not up for that.
	tf.Apply(edited(t, only(2), "key2@", "again@")).ExpectNoWarnings()
	harness.Equal(t, numberedKeysIn(tf), []string{"again"})
	tf.Fork().ApplyFails(only(2), "already exists")
}
