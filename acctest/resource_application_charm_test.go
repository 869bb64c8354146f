package acctest

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/juju/juju/api/client/resources"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

func resourceRevision(tf *harness.Test, application, name string) int {
	client, err := resources.NewClient(tf.Juju.Conn(tf.Model))
	tf.Must(err)
	all, err := client.ListResources([]string{application})
	tf.Must(err)
	for _, resource := range all[0].Resources {
		if resource.Name == name {
			return resource.Revision
		}
	}
	return -1
}

func TestApplication_channels(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := harness.MachineModel +
		appHCL("risk", `name = "web"; channel = "stable"; series = "jammy"`, "units = 0") +
		appHCL("track", `name = "db"; channel = "14"; base = "ubuntu@22.04/stable"`, "units = 0") +
		appHCL("bare", `name = "db"; channel = "edge"; base = ""`, "units = 0") +
		appHCL("closed", `name = "db"; channel = "14/beta"`, "units = 0") +
		appHCL("pinned", `name = "db"; channel = "14/edge"; revision = 2`, "units = 0")
	tf.Apply(plan).ExpectWarning(`"14/beta"`, "closed", "14/candidate")
	for name, want := range map[string][]string{
		"track": {"14", "14/stable", "1"}, "bare": {"edge", "14/edge", "3"}, "closed": {"14/beta", "14/candidate", "2"}, "pinned": {"14/edge", "14/edge", "2"},
	} {
		stored := tf.Attrs("juju_application." + name)
		harness.Equal(t, []string{stored["charm.0.channel"], stored["effective_channel"], stored["charm.0.revision"]}, want)
	}
	harness.Equal(t, tf.Juju.Application(tf.Model, "risk").Base.Channel, "22.04/stable")
	tf.Plan(edited(t, plan, `"stable"`, `"latest/stable"`, `series = "jammy"`, `base = "ubuntu@22.04"`, `"14"`, `"14/stable"`, "22.04/stable", "22.04")).ExpectEmpty()
	tf.Config(plan)
	reimportBy(tf, sameID, "juju_application.bare", "juju_application.closed", "juju_application.risk")

	// An unpinned revision follows its channel, and a pinned one does not.
	plan = edited(t, plan, `"14"`, `"14/beta"`, `"14/edge"`, `"14/stable"`)
	applyInPlace(tf, plan, "juju_application.track", "juju_application.pinned")
	track, pinned := tf.Juju.Application(tf.Model, "track"), tf.Juju.Application(tf.Model, "pinned")
	harness.Equal(t, []any{track.CharmRev, pinned.CharmRev, pinned.CharmChannel}, []any{2, 2, "14/stable"})
	harness.Equal(t, resourceRevision(tf, "track", "schema"), 2)
}

// The new revision drops an option and an endpoint, and adds a store.
func TestApplication_refreshWhileARelationLeaves(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	metrics := integrationHCL("metrics", `name = "logger"; endpoint = "metrics"`, `name = "db"`)
	plan := harness.MachineModel + appHCL("logger", loggerCharm) +
		appHCL("db", `name = "db"; channel = "14/stable"; base = "ubuntu@22.04"`, `config = { legacy = "x" }`)
	tf.ApplyOnly(plan + metrics)
	tf.PlanFails(edited(t, plan, "14/stable", "16/stable"), `has no option "legacy"`)

	tf.Juju.SlowAgents(tf.Model, 200*time.Millisecond)
	plan = edited(t, plan, "14/stable", "16/stable", `config = { legacy = "x" }`, `storage_directives = { archive = "2G" }`)
	tf.Apply(plan)
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 4)
	if tf.Can(transport.ShowDirectives) {
		_, size, _ := liveDirective(t, tf, "db", "archive")
		harness.Equal(t, size, 2048)
	}

	plan = edited(t, plan, "22.04", tf.OtherVersion())
	applyInPlace(tf, plan, dbAddress)
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").Base.Channel, tf.OtherVersion()+"/stable")
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
}

// packCharm writes a machine charm with one option, whose default tells archives apart, and one file resource.
func packCharm(tf *harness.Test, file, greeting string) {
	writeCharmArchive(tf, file, map[string]string{
		"metadata.yaml": "name: greeter\nsummary: s\ndescription: d\nresources:\n  words: {type: file, filename: words.txt}\n",
		"manifest.yaml": "bases:\n- {name: ubuntu, channel: '" + tf.OtherVersion() + "', architectures: [amd64]}\n" +
			"- {name: ubuntu, channel: '22.04', architectures: [amd64]}\n",
		"config.yaml": "options:\n  greeting: {type: string, description: d, default: " + greeting + "}\n",
		"dispatch":    "#!/bin/sh\nexec status-set active\n",
	})
}

// writeCharmArchive zips the files, each executable, beside the configuration.
func writeCharmArchive(tf *harness.Test, file string, files map[string]string) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name}
		header.SetMode(0o755)
		content, err := writer.CreateHeader(header)
		tf.Must(err)
		_, err = content.Write([]byte(files[name]))
		tf.Must(err)
	}
	tf.Must(writer.Close())
	tf.WriteFile(file, archive.String())
}

func TestApplication_localCharmAndFile(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	words := func(application, resource string) string {
		return tf.Juju.FileResource(tf.Model, application, resource)
	}
	large := strings.Repeat("0123456789abcdef", 1<<16)
	packCharm(tf, "a b#1.charm", "hello")
	tf.WriteFile("first.dat", large)
	plan := harness.MachineModel + appHCL("local", `path = "a b#1.charm"`, `resources = { words = "first.dat" }`) +
		appHCL("db", dbCharm, `resources = { schema = "first.dat" }`, "units = 0")
	tf.PlanFails(edited(t, plan, "first.dat", "./none.dat"), "none.dat", "no such file")
	tf.Apply(plan)
	tf.ExpectAttr("juju_application.local", "charm.0.name", "greeter")
	harness.Equal(t, words("local", "words"), large)
	harness.Equal(t, words("db", "schema"), large)

	tf.Must(os.Rename(tf.Workspace.Path("a b#1.charm"), tf.Workspace.Path("moved.charm")))
	tf.Must(os.Rename(tf.Workspace.Path("first.dat"), tf.Workspace.Path("second.dat")))
	tf.PlanFails(plan, "a b#1.charm", "no such file").ExpectError("first.dat", "no such file")
	plan = edited(t, plan, "a b#1.charm", "moved.charm", "first.dat", "second.dat")
	tf.Plan(plan).ExpectEmpty()

	packCharm(tf, "moved.charm", "goodbye")
	applyInPlace(tf, plan, "juju_application.local")
	harness.Equal(t, tf.Juju.Config(tf.Model, "local")["greeting"], "goodbye")
	tf.WriteFile("second.dat", "new")
	tf.Apply(plan)
	harness.Equal(t, []string{words("local", "words"), words("db", "schema")}, []string{"new", "new"})
	harness.Equal(t, tf.Juju.Units(tf.Model, "local"), []string{"local/0"})

	tf.WriteFile("moved.charm", "not a zip")
	tf.PlanFails(plan+appHCL("other", dbCharm, `resources = { schema = "missing.sql" }`), "not a charm archive").ExpectError("missing.sql", "neither a revision nor a file")
	tf.Config(plan)
	tf.Destroy("-refresh=false")
}
