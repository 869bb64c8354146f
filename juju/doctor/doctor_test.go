package doctor

import (
	"regexp"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/version/v2"
	"go.uber.org/goleak"

	"terraform-provider-juju/juju/cli"
	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func useServer(t *testing.T) *mock.Server {
	mock.ClearEnvironment(t)
	server := mock.NewServer(t)
	t.Setenv("JUJU_CONTROLLER_ADDRESSES", server.Address)
	t.Setenv("JUJU_USERNAME", mock.User)
	t.Setenv("JUJU_PASSWORD", mock.Password)
	t.Setenv("JUJU_CA_CERT", server.CACert)
	return server
}

// expect runs the subcommand and checks its status, and its output against each pattern.
func expect(t *testing.T, args []string, status int, patterns ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	got := Main(args, &stdout, &stderr)
	output := stdout.String() + stderr.String()
	if got != status || (stderr.Len() == 0) != (status == cli.ExitOK) {
		t.Errorf("status = %d, want %d; stderr: %q", got, status, stderr.String())
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("no match for %q in:\n%s", pattern, output)
		}
	}
	if strings.Contains(output, mock.Password) {
		t.Errorf("the password is in:\n%s", output)
	}
}

func TestAWorkingControllerWithADeadAddress(t *testing.T) {
	server := useServer(t)
	dead := mock.NewRelay(t, server.Address, mock.Dead)
	t.Setenv("JUJU_CONTROLLER_ADDRESSES", dead.Address+","+server.Address)
	server.Handle("ModelManager.ListModelSummaries", func(mock.Call) (any, error) {
		model := &params.ModelSummary{Name: "web", OwnerTag: "user-bob", UUID: "its-uuid", UserAccess: params.ModelWriteAccess}
		return params.ModelSummaryResults{Results: []params.ModelSummaryResult{{Result: model}, {}}}, nil
	})
	expect(t, nil, cli.ExitOK,
		`password +\(hidden\) +from JUJU_PASSWORD`, `connection_timeout +30s +from the default`,
		server.Address+` +answers in \d+ ms`, dead.Address+` +fails: `,
		`version +3\.6\.25`, `access +superuser`, `bob/web +its-uuid +write`)
}

const modelUUID = "a0a0a0a0-0000-4000-8000-000000000002"

// listModels makes the server list a model of bob's for each name, with that version of Juju.
func listModels(server *mock.Server, versions map[string]string) {
	server.Handle("ModelManager.ListModelSummaries", func(mock.Call) (any, error) {
		var reply params.ModelSummaryResults
		for name, number := range versions {
			reply.Results = append(reply.Results, params.ModelSummaryResult{Result: &params.ModelSummary{
				Name: name, OwnerTag: "user-bob", UUID: modelUUID, UserAccess: "read", AgentVersion: new(version.MustParse(number)),
			}})
		}
		return reply, nil
	})
}

func TestCapabilitiesAndAModelThatLagsBehind(t *testing.T) {
	server := useServer(t)
	server.Handle("Admin.Login", func(call mock.Call) (any, error) {
		login := mock.LoginResult()
		if strings.Contains(call.Path, modelUUID) { // only a login to a model offers this facade
			login.Facades = append(login.Facades, params.FacadeVersions{Name: "Secrets", Versions: []int{2}})
		}
		return login, nil
	})
	listModels(server, map[string]string{"current": mock.Version, "older": "3.5.3"})
	expect(t, nil, cli.ExitOK,
		`\nCapabilities\n  secrets +yes\n`, `showing storage directives +no\n`,
		`local users +yes\n`, `choosing a model's controller +no\n`,
		`bob/current +\S+ +read\n`, `bob/older +\S+ +read +Juju 3\.5\.3\n`)
}

func TestCapabilitiesOfJAAS(t *testing.T) {
	server := useServer(t)
	server.Handle("Admin.Login", func(mock.Call) (any, error) {
		login := mock.LoginResult()
		login.ServerVersion = "3.3.0"
		login.Facades = []params.FacadeVersions{{Name: "JIMM", Versions: []int{4}}, {Name: "ModelManager", Versions: []int{9}}}
		return login, nil
	})
	listModels(server, map[string]string{"oldest": "3.3.0", "newer": "3.6.25"})
	expect(t, nil, cli.ExitOK,
		`secrets +depends on the model's version\n`, `local users +no\n`, `choosing a model's controller +yes\n`,
		`bob/oldest +\S+ +read\n`, `bob/newer +\S+ +read +Juju 3\.6\.25\n`)
}

func TestALoginIsEnoughToPass(t *testing.T) {
	useServer(t)
	expect(t, nil, cli.ExitOK, `cannot be listed`, `secrets +unknown without access to a model`, `local users +yes`)
}

func TestAWrongPassword(t *testing.T) {
	server := useServer(t)
	t.Setenv("JUJU_PASSWORD", mock.Password+"!")
	expect(t, nil, cli.ExitFailed, server.Address+` +answers`, `Error: cannot log in .*password from JUJU_PASSWORD`)
}

func TestASilentController(t *testing.T) {
	silent := mock.NewRelay(t, useServer(t).Address, mock.Silent)
	t.Setenv("JUJU_CONTROLLER_ADDRESSES", silent.Address)
	expect(t, []string{"-timeout", "100ms"}, cli.ExitFailed, `100ms +from the command line`, `did not answer within 100ms.*`+silent.Address)
}

func TestNoSettingsAndWrongArguments(t *testing.T) {
	mock.ClearEnvironment(t)
	expect(t, nil, cli.ExitFailed, `controller_addresses is not set`)
	expect(t, []string{"-controller", "prod"}, cli.ExitFailed, `there is no .*controllers\.yaml`)
	expect(t, []string{"prod"}, cli.ExitUsage, `unexpected argument "prod"`)
}
