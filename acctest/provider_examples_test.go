package acctest

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
)

func TestExamples_localCharm(t *testing.T) {
	const example = "../examples/local-charm"
	tf := harness.New(t, harness.Machines)
	charm := t.TempDir()
	tf.Must(os.CopyFS(charm, os.DirFS(filepath.Join(example, "charm"))))
	manifest, err := os.ReadFile(filepath.Join(charm, "manifest.yaml"))
	tf.Must(err)
	tf.Must(os.WriteFile(filepath.Join(charm, "manifest.yaml"), []byte(edited(t, string(manifest), "24.04", tf.OtherVersion())), 0o600))
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	tf.Must(packer.AddFS(os.DirFS(charm)))
	tf.Must(packer.Close())
	tf.WriteFile("greeter.charm", archive.String())

	// The example's files are the whole configuration, and its variables are all that the test sets.
	tf.Setenv("TF_VAR_cloud", tf.MachineCloud())
	tf.Setenv("TF_VAR_model", tf.Model)
	tf.Must(os.Remove(tf.Workspace.Path("locals.tf")))
	tf.Must(os.Remove(tf.Workspace.Path(terraform.RequirementsFile)))
	plan, err := os.ReadFile(filepath.Join(example, "main.tf"))
	tf.Must(err)
	tf.Apply(string(plan))

	tf.Juju.ExpectRelated(tf.Model, "host:guests", "guest:host")
	harness.Equal(t, tf.Output("greeted"), "Terraform")
	var leaders []string
	for _, unit := range harness.NotEmptyMap(t, tf.Juju.Application(tf.Model, "host").Units) {
		harness.Equal(t, unit.WorkloadStatus.Status, "active")
		if unit.Leader {
			leaders = append(leaders, unit.PublicAddress)
		}
	}
	harness.Equal(t, leaders, []string{tf.Output("leader_address")})
	tf.Destroy()
}
