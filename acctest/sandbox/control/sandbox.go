// Package control starts the sandbox controller and steers its stand-ins: the
// agents and Charmhub. It links none of Juju's server.
//
// Whatever concerns a model goes by the model's name, and may be set before the
// model exists, so that parallel tests can share one sandbox.
package control

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"terraform-provider-juju/acctest/scratch"
)

// The files that a sandbox writes in its folder.
const (
	InfoFile = "sandbox.json"
	EnvFile  = "env"
	LogFile  = "sandbox.log"
)

// The sandbox's clouds. Each has the region Region and a credential, owned by
// the administrator, with the cloud's name. The machine cloud is the default,
// unless -default-cloud names the other.
const (
	MachineCloud    = "localhost"
	KubernetesCloud = "microk8s"
	Region          = "localhost"
)

// Subnets are the machine cloud's. Every machine has an address in each.
var Subnets = []string{"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "198.18.0.0/16"}

// ExitWithParentVariable, when it is not empty, does what the flag -exit-with-parent does.
const ExitWithParentVariable = "SANDBOX_EXIT_WITH_PARENT"

const stopTimeout = 15 * time.Second

// Info describes a running sandbox.
type Info struct {
	ControllerUUID string
	ControllerName string
	// Cloud is the default cloud.
	Cloud    string
	Username string
	Password string

	// Address is the API server's own, and CACert signs its certificate.
	Address string
	CACert  string

	// FrontAddresses are the three that the client store and Env name, and
	// FrontCACert signs their certificate.
	FrontAddresses []string
	FrontCACert    string

	CharmhubURL string
	ControlURL  string
	// StoreDir is a Juju client store, a value for JUJU_DATA.
	StoreDir string
}

// Env returns the variables that point a client at the sandbox, as NAME=value.
func (i Info) Env() []string {
	return []string{
		"JUJU_CONTROLLER_ADDRESSES=" + strings.Join(i.FrontAddresses, ","),
		"JUJU_USERNAME=" + i.Username,
		"JUJU_PASSWORD=" + i.Password,
		"JUJU_CA_CERT=" + i.FrontCACert,
		"JUJU_DATA=" + i.StoreDir,
		"CHARMHUB_URL=" + i.CharmhubURL,
	}
}

// Options says how to start a sandbox. Its program is $SANDBOX_BIN, and MongoDB's server is $MONGOD or on the PATH.
type Options struct {
	// Dir is the sandbox's folder; the default is a temporary one that goes with it.
	Dir string
	// Name is the controller's name; the default is "sandbox".
	Name string
	// Charms are charms, or folders of charms, for the local Charmhub.
	Charms []string
}

func (o Options) args() []string {
	args := []string{"-dir", o.Dir}
	if o.Name != "" {
		args = append(args, "-name", o.Name)
	}
	for _, path := range o.Charms {
		args = append(args, "-charms", path)
	}
	return args
}

// Sandbox is a running sandbox.
type Sandbox struct {
	Info Info
	// Dir is its folder.
	Dir string

	stop func() error
}

// Start launches a sandbox and waits until it is ready. The context limits only
// that wait. The sandbox ends with Stop, or when this process does.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	if os.Getenv("SANDBOX_BIN") == "" {
		return nil, errors.New("no sandbox program: build ./acctest/sandbox and name the result in SANDBOX_BIN")
	}
	removeDir := func() error { return nil }
	if options.Dir == "" {
		var err error
		if options.Dir, removeDir, err = scratch.Folder("juju-sandbox-"); err != nil {
			return nil, err
		}
	}
	end, err := launch(ctx, options)
	if err != nil {
		return nil, errors.Join(err, removeDir())
	}
	stop := sync.OnceValue(func() error { return errors.Join(end(), removeDir()) })
	sandbox, err := Attach(options.Dir)
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	sandbox.stop = stop
	return sandbox, nil
}

// launch returns, once the program is ready, a function that ends it.
func launch(ctx context.Context, options Options) (func() error, error) {
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	cmd := exec.CommandContext(running, os.Getenv("SANDBOX_BIN"), options.args()...)
	cmd.Env = append(os.Environ(), ExitWithParentVariable+"=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopTimeout
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("starting the sandbox: %w", err)
	}
	end := func() error {
		cancel()
		if err := cmd.Wait(); err != nil && !errors.Is(err, context.Canceled) {
			return fmt.Errorf("the sandbox ended with %w: %s", err, strings.TrimSpace(stderr.String()))
		}
		return nil
	}
	defer context.AfterFunc(ctx, cancel)()
	if !sawReady(stdout) {
		return nil, errors.Join(errors.New("the sandbox did not become ready"), ctx.Err(), end())
	}
	return end, nil
}

func sawReady(stdout io.Reader) bool {
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "ready") {
			return true
		}
	}
	return false
}

// Attach returns the sandbox that is running in dir.
func Attach(dir string) (*Sandbox, error) {
	data, err := os.ReadFile(filepath.Join(dir, InfoFile))
	if err != nil {
		return nil, fmt.Errorf("no sandbox is running in %s: %w", dir, err)
	}
	sandbox := &Sandbox{Dir: dir}
	if err := json.Unmarshal(data, &sandbox.Info); err != nil {
		return nil, fmt.Errorf("reading %s in %s: %w", InfoFile, dir, err)
	}
	if _, err := sandbox.CharmhubRequests(""); err != nil {
		return nil, fmt.Errorf("the sandbox in %s does not answer: %w", dir, err)
	}
	return sandbox, nil
}

// Stop ends a sandbox that Start launched, and leaves an attached one running.
func (s *Sandbox) Stop() error {
	if s.stop == nil {
		return nil
	}
	return s.stop()
}
