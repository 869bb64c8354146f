package harness

import (
	"bufio"
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"strings"
)

const vaultVariable = "VAULT"

// VaultServer is a real Vault that keeps its data in memory.
type VaultServer struct{ Endpoint, Token string }

// StartVault starts a server on loopback, which runs until the test ends. The test must need Vault.
func (tf *Test) StartVault() VaultServer {
	tf.t.Helper()
	// Vault does not tell which port it was given for port 0.
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	tf.Must(err)
	address, token := probe.Addr().String(), rand.Text()
	tf.Must(probe.Close())

	server := exec.CommandContext(tf.ctx, os.Getenv(vaultVariable), "server", "-dev", "-dev-no-store-token",
		"-dev-listen-address="+address, "-dev-root-token-id="+token, "-log-level=error")
	server.Env = []string{"HOME=" + tf.t.TempDir()}
	output, err := server.StdoutPipe()
	tf.Must(err)
	server.Stderr = server.Stdout
	tf.Must(server.Start())
	tf.t.Cleanup(func() {
		_ = server.Process.Kill() // it has nothing to save
		_ = server.Wait()
	})
	var said strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); said.WriteString(lines.Text() + "\n") {
		if strings.Contains(lines.Text(), "Root Token:") {
			return VaultServer{Endpoint: "http://" + address, Token: token}
		}
	}
	tf.t.Fatalf("Vault did not start:\n%s", &said)
	return VaultServer{}
}
