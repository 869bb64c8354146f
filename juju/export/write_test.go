package export

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func expectGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; after a deliberate change, run with -update:\n%s", path, diff)
	}
}

func joined(files map[string][]byte) string {
	var all strings.Builder
	for _, name := range allFiles {
		if files[name] != nil {
			all.WriteString("==> " + name + "\n" + strings.Replace(string(files[name]), header, "", 1) + "\n")
		}
	}
	return all.String()
}

func TestText_survives(t *testing.T) {
	const uuid = "0b0e8b0c-1111-4222-8333-444455556666"
	pieces := []string{
		"$", "%", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\n", "\n", "\r", " ", "\t",
		"EOT", "a", "0", "-", "true", "\x00", "☃", " " + uuid + "$",
	}
	w := &writer{identifiers: map[string]string{uuid: "uuid"}}
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"uuid": cty.StringVal(uuid)}}
	random, heredocs := rand.New(rand.NewPCG(1, 1)), 0
	draw := func() string {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		key, text := draw(), draw()+[]string{"", "\n"}[random.IntN(2)]
		c := newConfiguration()
		c.file(modelsFile).set("config", object(map[string]string{key: text}, func(_, text string) expression {
			return w.withReferences(text)
		}))
		written := formatted(c.file(modelsFile))
		heredocs += strings.Count(string(written), "<<-EOT")
		file, faults := hclsyntax.ParseConfig(written, "", hcl.InitialPos)
		if faults.HasErrors() {
			t.Fatalf("%q = %q: %v in\n%s", key, text, faults, written)
		}
		config, faults := file.Body.(*hclsyntax.Body).Attributes["config"].Expr.Value(scope)
		if faults.HasErrors() || !config.Type().HasAttribute(key) {
			t.Fatalf("%q = %q: %v in\n%s", key, text, faults, written)
		}
		if got := config.GetAttr(key); got.Type() == cty.String && got.AsString() != text {
			t.Fatalf("%q came back as %q from\n%s", text, got.AsString(), written)
		}
	}
	if heredocs == 0 {
		t.Error("no text was written as a heredoc")
	}
}

func TestMapValue_quotesWhatTerraformWouldRespell(t *testing.T) {
	for text, bare := range map[string]bool{
		"80": true, "-1": true, "true": true, "007": false, "1.10": false, "-0": false, "1e3": false, "null": false,
	} {
		if got := string(mapValue(text).Bytes()); (got == text) != bare {
			t.Errorf("%s is written as %s", text, got)
		}
	}
}

func TestNewAddress_isValidAndUnique(t *testing.T) {
	c := newConfiguration()
	var got []string
	for _, name := range []string{"my-db", "my_db_2", "My.DB", "2024", "☃", ""} {
		got = append(got, c.newAddress("juju_model", name).name)
	}
	if want := []string{"my_db", "my_db_2", "my_db_3", "model_2024", "model", "model_2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func twoModels(secretID string, machineIDs [3]string) []*model {
	end := func(application, name, url string) side {
		return side{client.Endpoint{Application: application, Name: name}, url}
	}
	machines := []*machine{
		{id: machineIDs[0], base: "ubuntu@24.04", applications: []string{"db"}, incidental: true},
		{id: machineIDs[0] + "0", base: "ubuntu@24.04", applications: []string{"cache"}, incidental: true},
		{id: machineIDs[1], sshHost: "192.0.2.7", applications: []string{"db"}},
		{id: machineIDs[2], base: "ubuntu@24.04", constraints: "spaces=inner", containers: []*machine{
			{id: machineIDs[2] + "/lxd/0", kind: "lxd", base: "ubuntu@24.04", applications: []string{"db"}, incidental: true},
		}},
	}
	slices.SortFunc(machines, func(a, b *machine) int { return strings.Compare(a.id, b.id) })
	return []*model{{
		name: "shop", owner: "ann", cloud: "microk8s",
		applications: []*application{{
			name: "web", units: new(1), charm: charmSource{name: "web", uploaded: true},
			resources: map[string]resourceSource{"image": {uploaded: true}},
		}},
		integrations: []integration{{end("sql", "db", "ann/data.db"), end("web", "db", "")}},
	}, {
		name: "data", owner: "ann", cloud: "aws", region: "eu-west-1", machines: machines,
		applications: []*application{{name: "cache", units: new(1), charm: charmSource{name: "cache"}}, {
			name: "db", units: new(3), charm: charmSource{name: "db", channel: "14/stable", revision: new(7), base: "ubuntu@24.04"},
			options:  map[string]string{"password": canon.SecretURI(secretID), "motd": "one\n  two\n", "port": "5433"},
			bindings: canon.Bindings{"": "inner", "metrics": "alpha"}, exposure: []canon.Exposure{{Spaces: "alpha,inner"}},
			stores:    client.Stores{"data": {Pool: "fast", Count: 1, SizeMiB: 20480}},
			resources: map[string]resourceSource{"schema": {pin: "2"}},
		}},
		offers:  []offer{{name: "db", application: "db", endpoints: []string{"db"}, access: client.Grants{"bob": "consume"}}},
		spaces:  []client.Space{{Name: "inner", CIDRs: []string{"192.0.2.0/24"}}},
		pools:   []client.StoragePool{{Name: "fast", Provider: "ebs"}},
		secrets: []client.Secret{{ID: secretID, Name: "it's", Applications: []string{"db"}}},
		access:  client.Grants{"bob": "read"},
	}}
}

func TestWrite_models(t *testing.T) {
	var left notes
	first := write(twoModels("coj8mulh8b41e8nv6p90", [3]string{"0", "1", "2"}), "/", &left)
	expectGolden(t, "testdata/models.golden", joined(first.files(importScript))+strings.Join(left, "\n")+"\n")

	again := twoModels("d0000000000000000000", [3]string{"7", "5", "3"})
	slices.Reverse(again)
	if diff := cmp.Diff(joined(first.files(noImports)), joined(write(again, "/", new(notes)).files(noImports))); diff != "" {
		t.Errorf("other IDs give other files:\n%s", diff)
	}
}
