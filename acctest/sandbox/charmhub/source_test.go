package charmhub_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/juju/charm/v12"
	juju "github.com/juju/juju/charmhub"

	"terraform-provider-juju/acctest/sandbox/charmhub"
)

func archiveOf(t *testing.T, name string, paths ...string) []byte {
	t.Helper()
	store, err := charmhub.New(paths...)
	check(t, err)
	_, archive, err := store.Archive(name, 1)
	check(t, err)
	return archive
}

// served is a charm as Juju reads it from the store.
func served(t *testing.T, name string, paths ...string) *charm.CharmArchive {
	t.Helper()
	read, err := charm.ReadCharmArchiveBytes(archiveOf(t, name, paths...))
	check(t, err)
	return read
}

func filesIn(archive []byte) string {
	var names []string
	for _, file := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File {
		names = append(names, file.Name)
	}
	return strings.Join(names, " ")
}

func basesOf(c *charm.CharmArchive) string {
	var bases []string
	for _, base := range c.Manifest().Bases {
		bases = append(bases, base.Channel.Track+":"+strings.Join(base.Architectures, ","))
	}
	return strings.Join(bases, " ")
}

func packed(t *testing.T, name, version string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	check(t, archive.AddFS(os.DirFS(folderOf(t, map[string]string{
		"metadata.yaml": named(name), "venv/ops.py": "",
		"manifest.yaml": "bases: [{name: ubuntu, channel: '" + version + "', architectures: [amd64]}]",
	}))))
	check(t, archive.Close())
	return content.String()
}

func TestCharmcraft_bases(t *testing.T) {
	const everywhere = "24.04:amd64 24.04:arm64 24.04:ppc64el 24.04:s390x 24.04:riscv64"
	for written, want := range map[string]string{
		"bases: [{name: ubuntu, channel: 20.10}]":                                         "20.10:amd64 20.10:arm64",
		"bases: [{name: ubuntu, channel: '22.04', architectures: [aarch64]}]":             "22.04:arm64",
		"bases: [{build-on: [{name: ubuntu, channel: '22.04', architectures: [s390x]}]}]": "22.04:s390x",
		`bases:
  - build-on: [{name: ubuntu, channel: "22.04"}]
    run-on:
      - {name: ubuntu, channel: "20.04", architectures: [amd64]}
      - {name: almalinux, channel: "9"}
      - {name: ubuntu, channel: "24.04", architectures: [all]}`: "20.04:amd64 " + everywhere,
		"base: ubuntu@24.04": everywhere,
		"base: ubuntu@26.04\nbuild-base: ubuntu@devel\nplatforms:\n  amd64:\n  s390x:":              "26.04:amd64 26.04:s390x",
		"base: ubuntu@24.04\nplatforms: {any-name: {build-on: amd64, build-for: all}}":              everywhere,
		"base: ubuntu@24.04\nplatforms: {cross: {build-on: [amd64], build-for: [riscv64]}}":         "24.04:riscv64",
		"base: ubuntu@24.04\nplatforms: {arm64: {build-on: [amd64]}}":                               "24.04:arm64",
		"platforms:\n  ubuntu@22.04:amd64:\n  ubuntu@24.04:arm64:":                                  "22.04:amd64 24.04:arm64",
		"platforms: {jammy: {build-on: ['ubuntu@22.04:amd64'], build-for: ['ubuntu@22.04:arm64']}}": "22.04:arm64",
		"": "24.04:amd64 24.04:arm64 22.04:amd64 22.04:arm64 20.04:amd64 20.04:arm64 26.04:amd64 26.04:arm64",
	} {
		dir := folderOf(t, map[string]string{"charmcraft.yaml": "type: charm\n" + named("app") + written})
		equal(t, "the bases of "+written, basesOf(served(t, "app", dir)), want)
	}
}

func TestDefaultBaseIsTheNewestThatTheCharmNames(t *testing.T) {
	f := serve(t, folderOf(t, map[string]string{
		"silent/metadata.yaml":   named("silent"),
		"modern/charmcraft.yaml": named("modern") + "platforms:\n  ubuntu@24.04:amd64:\n  ubuntu@26.04:amd64:",
	}))
	for name, want := range map[string]string{"silent": "24.04", "modern": "26.04"} {
		refused := f.refresh(juju.InstallOneFromChannel(name, "stable", juju.RefreshBase{Architecture: "amd64"})).Error
		equal(t, "the first base of "+name, refused.Extra.DefaultBases[0].Channel, want)
	}
}

func TestCharmcraft_sections(t *testing.T) {
	const (
		metadata = "name: app\nsummary: s\ndescription: |\n  Two\n  lines\nrequires: {db: {interface: sql}}\n" +
			"containers: {web: {resource: image}}\nresources: {image: {type: oci-image, upstream-source: example.invalid/web}}\n"
		config  = "options: {debug: &flag {type: boolean, default: yes}, trace: {<<: *flag}, ratio: {type: float, default: 1.0}}\n"
		actions = "backup: {params: {to: {type: string}}, required: [to]}\n"
		build   = "type: charm\nbase: ubuntu@24.04\nplatforms: {amd64: }\nparts: {charm: {plugin: uv}}\npeers:\n"
	)
	whole := build + metadata + "config:\n  " + config + "actions:\n  " + actions
	linked := folderOf(t, map[string]string{"charmcraft.yaml": build, "src/metadata.yaml": metadata, "src/config.yaml": config, "src/actions.yaml": actions})
	for _, name := range []string{"metadata.yaml", "config.yaml", "actions.yaml"} {
		check(t, os.Symlink(filepath.Join("src", name), filepath.Join(linked, name)))
	}
	for form, dir := range map[string]string{
		"one file":         folderOf(t, map[string]string{"charmcraft.yaml": whole}),
		"saved on Windows": folderOf(t, map[string]string{"charmcraft.yaml": "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n")}),
		"separate files":   folderOf(t, map[string]string{"charmcraft.yaml": build, "metadata.yaml": metadata, "config.yaml": config, "actions.yaml": actions}),
		"links":            linked,
	} {
		c := served(t, "app", dir)
		equal(t, form+": the description", c.Meta().Description, "Two\nlines\n")
		equal(t, form+": the interface", c.Meta().Requires["db"].Interface, "sql")
		equal(t, form+": the container's image", c.Meta().Containers["web"].Resource, "image")
		equal(t, form+": the defaults", fmt.Sprint(c.Config().DefaultSettings()), "map[debug:true ratio:1 trace:true]")
		equal(t, form+": the action's parameters", fmt.Sprint(c.Actions().ActionSpecs["backup"].Params["required"]), "[to]")
	}
}

func TestRepositoryWithItsClutter(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"charmcraft.yaml": named("app") + "base: ubuntu@24.04\nplatforms: {amd64: }", "config.yaml": "# none yet\n",
		"src/charm.py": "", "venv/bin/python": "", "terraform/main.tf": "", ".git/HEAD": "", ".tox/metadata.yaml": named("hidden"),
		"worker/charmcraft.yaml": named("app-worker"),
		"app_amd64.charm":        packed(t, "app", "20.04"),
		"db_jammy.charm":         packed(t, "db", "22.04"),
		"db_noble.charm":         packed(t, "db", "24.04"),
		"cut-short.charm":        "PK",
	})
	equal(t, "the archive", filesIn(archiveOf(t, "app", dir)), "manifest.yaml metadata.yaml")
	equal(t, "the bases of the repository, not of its old build", basesOf(served(t, "app", dir)), "24.04:amd64")
	equal(t, "the charm in a subfolder", served(t, "app-worker", dir).Meta().Name, "app-worker")
	equal(t, "the bases of two packed files", basesOf(served(t, "db", dir)), "22.04:amd64 24.04:amd64")
	equal(t, "the bases of a packed file that comes first", basesOf(served(t, "app", filepath.Join(dir, "app_amd64.charm"), dir)), "20.04:amd64")

	empty := t.TempDir()
	refused := serve(t, dir, empty).refresh(juju.InstallOneFromRevision("hidden", 1)).Error
	contains(t, "the refusal", refused.Message,
		`looked for "hidden" in `+dir+", which has cut-short.charm (unreadable), app, app-worker, db; and in "+empty+", which has no charmcraft.yaml")
	contains(t, "the refusal", serve(t).refresh(juju.InstallOneFromRevision("app", 1)).Error.Message, "started without -charms")
}

func TestUnpackedCharm(t *testing.T) {
	dir := folderOf(t, map[string]string{"real/metadata.yaml": named("real"), "real/lib/a.py": "", "real/.git/HEAD": "", "real/old.charm": ""})
	for link, target := range map[string]string{"lib64": "lib", "python": "missing", "copy.yaml": "metadata.yaml"} {
		check(t, os.Symlink(target, filepath.Join(dir, "real", link)))
	}
	check(t, os.Symlink("real", filepath.Join(dir, "linked")))
	for _, name := range []string{"real", "linked"} {
		equal(t, "the archive of "+name, filesIn(archiveOf(t, name, dir)), "copy.yaml lib/a.py manifest.yaml metadata.yaml")
	}
}

func TestFaultyCharms(t *testing.T) {
	for project, want := range map[string]string{
		"name: [":      "charmcraft.yaml: yaml: line 1",
		"type: charm":  "neither charmcraft.yaml nor a metadata.yaml beside it has a name",
		"type: bundle": `its type is "bundle"`,
		"name: app":    "its metadata would be refused by Juju",
		named("app") + "extensions: [flask-framework]":        "charmcraft expand-extensions",
		named("app") + "platforms: {amd64: }":                 `platform "amd64": it has no base`,
		named("app") + "base: noble":                          `"noble" is not a base`,
		named("app") + "base: almalinux@9":                    "none of its bases is known to Juju",
		named("app") + "config: {options: {a: {type: list}}}": `its config would be refused by Juju: invalid config: option "a"`,
		named("app") + "actions: {backup: {}}":                `has "actions", and actions.yaml exists too`,
		named("app") + "# " + strings.Repeat("x", 5<<20):      "charmcraft.yaml: it is larger than the limit of 4 MiB",
	} {
		dir := folderOf(t, map[string]string{"charmcraft.yaml": project, "actions.yaml": ""})
		_, err := charmhub.New(dir)
		contains(t, "the error", fmt.Sprint(err), want)
		contains(t, "the error", fmt.Sprint(err), dir)
	}
	_, err := charmhub.New(filepath.Join(folderOf(t, map[string]string{"charmcraft.yaml": named("app")}), "charmcraft.yaml"))
	contains(t, "the error", fmt.Sprint(err), "name a .charm file, or the folder that has charmcraft.yaml")
}
