// Package harness runs acceptance tests: a real terraform, the provider's real
// binary and a real Juju API server.
//
//	func TestApplication_scale(t *testing.T) {
//		tf := harness.New(t, harness.Machines)
//		tf.Apply(harness.MachineModel + `
//			resource "juju_application" "web" {
//			  model_uuid = juju_model.this.uuid
//			  units      = 2
//			  charm { name = "web" }
//			}`)
//		tf.ExpectAttr("juju_application.web", "charm.0.revision", "3")
//		harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0", "web/1"})
//		tf.Destroy()
//	}
//
// "make test" sets the variables that it needs: TERRAFORM, PROVIDER_BIN,
// SANDBOX_BIN and MONGOD. With ACCTEST_CONTROLLER=existing the tests use the
// controller that the JUJU_* variables or Juju's client store name, and the last
// two are not needed. That controller's Charmhub must serve testdata/charms.
package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"terraform-provider-juju/acctest/harness/terraform"
)

// suite is what the tests of one binary share. Each part starts on first use.
var suite struct {
	ctx    context.Context
	tool   func() (*terraform.Tool, error)
	first  func() (*controller, error)
	second func() (*controller, error)

	mu       sync.Mutex
	closers  []func() error
	existing bool
}

// Main is a package's TestMain.
func Main(m *testing.M) {
	flag.Parse()
	if err := configure(); err != nil && !testing.Short() {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		os.Exit(1)
	}
	if testing.Short() {
		fmt.Fprintln(os.Stderr, "Skipping the acceptance tests because of -short.")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	suite.ctx = ctx
	code := m.Run()
	stop()
	for _, closer := range slices.Backward(suite.closers) {
		if err := closer(); err != nil {
			fmt.Fprintln(os.Stderr, "FAIL:", err)
			code = 1
		}
	}
	os.Exit(code)
}

func configure() error {
	required := []string{"TERRAFORM", "PROVIDER_BIN"}
	switch kind := os.Getenv("ACCTEST_CONTROLLER"); kind {
	case "", "sandbox":
		required = append(required, "SANDBOX_BIN", "MONGOD")
		suite.first = sync.OnceValues(func() (*controller, error) { return startSandbox("sandbox") })
		suite.second = sync.OnceValues(func() (*controller, error) { return startSandbox(SecondName) })
	case "existing":
		suite.existing = true
		suite.first = sync.OnceValues(findExisting)
	default:
		return fmt.Errorf(`ACCTEST_CONTROLLER is %q: it must be "sandbox" or "existing"`, kind)
	}
	suite.tool = sync.OnceValues(newTool)
	for _, name := range required {
		if os.Getenv(name) == "" {
			return fmt.Errorf(`%s is not set. Run the acceptance tests with "make test", or leave them out with "go test -short"`, name)
		}
	}
	return nil
}

func atExit(closer func() error) {
	suite.mu.Lock()
	defer suite.mu.Unlock()
	suite.closers = append(suite.closers, closer)
}

func newTool() (*terraform.Tool, error) {
	tool, err := terraform.NewTool(suite.ctx, terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: os.Getenv("PROVIDER_BIN")})
	if err == nil {
		atExit(tool.Close)
	}
	return tool, err
}

// repositoryPath finds a path from the root of the repository, wherever in it
// the tests run.
func repositoryPath(path string) (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, path), nil
		}
	}
	return "", errors.Join(errors.New("the tests must run inside the repository"), err)
}
