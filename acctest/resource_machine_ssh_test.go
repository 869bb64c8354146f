package acctest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// pretendHost is an SSH server on loopback. It records the scripts that it is sent, and runs none.
type pretendHost struct {
	address string
	key     ssh.PublicKey

	mu       sync.Mutex
	commands []string
	scripts  []string
	agents   int
	broken   bool
	// stalled, if set, is closed by an installation, which then never ends.
	stalled chan struct{}
}

func newSSHKey(tf *harness.Test) (ssh.Signer, ed25519.PrivateKey) {
	_, private, err := ed25519.GenerateKey(nil)
	tf.Must(err)
	signer, err := ssh.NewSignerFromKey(private)
	tf.Must(err)
	return signer, private
}

func startPretendHost(t *testing.T, tf *harness.Test, user string, accepted ssh.PublicKey, stalled chan struct{}) *pretendHost {
	config := &ssh.ServerConfig{PublicKeyCallback: func(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if conn.User() != user || !bytes.Equal(key.Marshal(), accepted.Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	hostKey, _ := newSSHKey(tf)
	config.AddHostKey(hostKey)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	tf.Must(err)
	t.Cleanup(func() { _ = listener.Close() })
	host := &pretendHost{address: listener.Addr().String(), key: hostKey.PublicKey(), stalled: stalled}
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go host.serve(socket, config)
		}
	}()
	return host
}

func (h *pretendHost) serve(socket net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		session, requests, err := offered.Accept()
		if err != nil {
			return
		}
		var exec struct{ Command string }
		if request := <-requests; request != nil && ssh.Unmarshal(request.Payload, &exec) == nil && request.Reply(true, nil) == nil {
			script, _ := io.ReadAll(session)
			if h.stalled != nil && bytes.Contains(script, []byte("agent.conf")) {
				close(h.stalled)
				continue
			}
			code := h.answer(exec.Command, string(script), session)
			_, _ = session.SendRequest("exit-status", false, ssh.Marshal(struct{ Code uint32 }{code}))
		}
		_ = session.Close()
	}
}

func (h *pretendHost) answer(command, script string, session ssh.Channel) (exitCode uint32) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.commands, h.scripts = append(h.commands, command), append(h.scripts, script)
	switch {
	case strings.Contains(script, "agent.conf") && h.broken:
		// Juju's script traces itself, so the log that it prints on failure holds the agent's password.
		_, _ = fmt.Fprintf(session.Stderr(), "no space left on device\n+ echo '\n%s'\n", agentPasswordLine.FindString(script))
		return 1
	case strings.Contains(script, "agent.conf"):
		h.agents++
	case strings.Contains(script, "MemTotal"):
		_, _ = fmt.Fprintf(session, "base=ubuntu@22.04\narch=x86_64\ncores=4\nmemory-kib=8388608\nagents=%d\n", h.agents)
	}
	return 0
}

var agentPasswordLine = regexp.MustCompile(`(?m)^(?:old|api)password: (\S+)`)

// take returns what the host was sent since the last call, and sets whether installations fail from now on.
func (h *pretendHost) take(broken bool) (commands, scripts []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	commands, scripts = h.commands, h.scripts
	h.commands, h.scripts, h.broken = nil, nil, broken
	return commands, scripts
}

func TestMachine_overSSH(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	tf.Juju.AddModel(tf.Model)
	tf.Setenv("TF_LOG", "TRACE")
	signer, private := newSSHKey(tf)
	block, err := ssh.MarshalPrivateKey(private, "")
	tf.Must(err)
	publicKey := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	tf.WriteFile("key", string(pem.EncodeToMemory(block)))
	tf.WriteFile("key.pub", publicKey+" it's $(mine)\n")
	host, impostor := startPretendHost(t, tf, "deploy", signer.PublicKey(), nil), startPretendHost(t, tf, "deploy", signer.PublicKey(), nil)
	closed := startPretendHost(t, tf, "deploy", signer.PublicKey(), nil)
	knownHosts := filepath.Join(tf.Workspace.Home, ".ssh", "known_hosts")
	tf.Must(os.MkdirAll(filepath.Dir(knownHosts), 0o700))
	tf.Must(os.WriteFile(knownHosts, []byte(knownhosts.Line([]string{impostor.address}, host.key)+"\n"), 0o600))
	manual := func(label, address, privateFile string) string {
		return machineHCL(label, fmt.Sprintf("ssh_address = %q", address), fmt.Sprintf("private_key_file = %q", privateFile), `public_key_file = "key.pub"`)
	}
	plan := manual("this", "deploy@"+host.address, "key")

	slow := startPretendHost(t, tf, "deploy", signer.PublicKey(), make(chan struct{}))
	tf.StartApply(manual("slow", "deploy@"+slow.address, "key")).Await(slow.stalled).Interrupt().Wait().ExpectError("nstalling Juju's agent")
	tf.Juju.Eventually("the machine to be withdrawn", func() bool { return len(liveMachines(tf)) == 0 })

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	tf.Must(err)
	t.Cleanup(func() { _ = silent.Close() })
	unreachable := edited(t, manual("silent", silent.Addr().String(), "key"), "ssh_address", expiringHCL("create")+"\nssh_address")
	host.take(true)
	failed := tf.ApplyFails(plan+unreachable+manual("stranger", "nobody@"+closed.address, "key")+manual("impostor", "deploy@"+impostor.address, "key")+
		manual("keyless", "deploy@"+host.address, "key.pub"), "nstalling Juju's agent", "no space left on device").
		ExpectError(`as "nobody"`, "unable to authenticate").ExpectError("key is not the one on line 1").ExpectError("key.pub does not contain a private key").
		ExpectError("timed out", "SSH at "+silent.Addr().String())
	_, scripts := host.take(false)
	failed.ExpectHidden(agentPasswordLine.FindStringSubmatch(scripts[len(scripts)-1])[1])
	tf.Juju.Settle(tf.Model)
	expectMachinesManaged(t, tf, 0)
	_, scripts = impostor.take(false)
	harness.Equal(t, scripts, nil)

	tf.Front.Inject(faultproxy.Rule{Call: "MachineManager.AddMachines", Fault: faultproxy.LoseReply()})
	tf.Apply(plan)
	expectMachinesManaged(t, tf, 1)
	machine := liveMachineOf(tf, "this")
	harness.Equal(t, []string{string(machine.InstanceId), machine.Hardware}, []string{"manual:" + host.address, "arch=amd64 cores=4 mem=8192M"})
	tf.ExpectAttr("juju_machine.this", "base", "ubuntu@22.04")
	tf.ExpectAttr("juju_machine.this", "instance_id", "manual:"+host.address)
	commands, scripts := host.take(false)
	if len(scripts) != 3 {
		t.Fatalf("the host was sent %d scripts, want a survey, the user's set-up and the installation", len(scripts))
	}
	if !strings.HasPrefix(commands[2], "sudo -n ") {
		t.Errorf("the installation ran as %q, want it under sudo -n", commands[2])
	}
	harness.Contains(t, scripts[1], "authorize '"+publicKey+` it'"'"'s $(mine)'`)
	harness.Contains(t, scripts[2], "tag: machine-"+machine.Id+"\n")

	// A key that has moved is no reason to install again.
	moved := tf.Plan(edited(t, plan, `"key`, `"./key`)).Expect("juju_machine.this", harness.Update)
	tf.Run("apply", moved.File).ExpectSuccess().ExpectWarning("public_key_file", "only saved in the state")
	tf.Destroy()
	tf.ApplyFails(plan, "already has a Juju agent", "remove-juju-services")
}

func TestMachine_sshDefaultPort(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.Juju.AddModel(tf.Model)
	tf.ApplyOnly(machineHCL("this"))
	// Plans do not connect to the host, so a stored address is enough.
	rewriteMachineState(tf, func(_, attributes map[string]any) {
		attributes["ssh_address"], attributes["private_key_file"], attributes["public_key_file"] = "ubuntu@::1", "key", "key.pub"
	})
	plan := func(address string) string {
		return machineHCL("this", fmt.Sprintf("ssh_address = %q", address), `private_key_file = "key"`, `public_key_file = "key.pub"`)
	}
	tf.Plan(plan("ubuntu@[::1]:22")).ExpectEmpty()
	tf.Plan(plan("ubuntu@[::1]:2222")).Expect("juju_machine.this", harness.Replace)
}
