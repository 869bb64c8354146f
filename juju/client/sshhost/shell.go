// Package sshhost logs in to an existing host over SSH and prepares it to become a Juju machine.
package sshhost

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"terraform-provider-juju/juju/client/transport"
)

// Login is the way in to a host. Address is "host:port".
type Login struct {
	User, Address string
	Key           ssh.Signer
}

// Shell runs scripts on a host.
type Shell struct {
	client *ssh.Client
	isRoot bool
}

// Dial logs in to a host, and waits for one that does not answer yet: it may
// have been made a moment ago. A host that ~/.ssh/known_hosts lists must show
// that key, and any other is taken on trust.
func Dial(ctx context.Context, login Login) (shell *Shell, err error) {
	config := &ssh.ClientConfig{User: login.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(login.Key)}}
	verify, err := knownHosts(login.Address, config)
	if err != nil {
		return nil, err
	}
	err = transport.Poll(ctx, func() (bool, string, error) {
		sawHostKey := false
		config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
			sawHostKey = true
			return verify(host, remote, key)
		}
		client, err := handshakeSSH(ctx, login.Address, config)
		_, incompatible := errors.AsType[*ssh.AlgorithmNegotiationError](err)
		switch {
		case err == nil:
			shell = &Shell{client: client, isRoot: login.User == "root"}
			return true, "", nil
		case sawHostKey && ctx.Err() == nil, incompatible:
			return false, "", transport.Errorf(transport.Unclassified, "logging in to %s as %q: %v", login.Address, login.User, err)
		}
		return false, "SSH at " + login.Address, transport.Busy(err)
	})
	return shell, err
}

func handshakeSSH(ctx context.Context, address string, config *ssh.ClientConfig) (*ssh.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	conn, channels, requests, err := ssh.NewClientConn(socket, address, config)
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(conn, channels, requests), nil
}

// knownHosts returns the check of a host's key, and makes config ask for a type of key that is on record.
func knownHosts(address string, config *ssh.ClientConfig) (ssh.HostKeyCallback, error) {
	path := knownHostsPath()
	check, err := readKnownHosts(path)
	if err != nil {
		return nil, fmt.Errorf("reading the known SSH hosts: %w", err)
	}
	// The package tells which keys it has for a host only when it is shown another.
	dummyKey, err := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if err != nil {
		return nil, err
	}
	if mismatch, ok := errors.AsType[*knownhosts.KeyError](check(address, &net.TCPAddr{}, dummyKey)); ok && len(mismatch.Want) > 0 {
		config.HostKeyAlgorithms = algorithmsPreferring(mismatch.Want)
	}
	return func(host string, remote net.Addr, key ssh.PublicKey) error {
		err := check(host, remote, key)
		if certificate, ok := key.(*ssh.Certificate); ok && err != nil {
			err = check(host, remote, certificate.Key) // no authority on record vouches for it
		}
		mismatch, ok := errors.AsType[*knownhosts.KeyError](err)
		switch {
		case !ok:
			return err
		case len(mismatch.Want) == 0:
			return nil
		}
		return fmt.Errorf("the host's key is not the one on line %d of %s", mismatch.Want[0].Line, path)
	}, nil
}

func algorithmsPreferring(known []knownhosts.KnownKey) []string {
	var certificates, onRecord, others []string
	for _, algorithm := range ssh.SupportedAlgorithms().HostKeys {
		keyType := algorithm
		if algorithm == ssh.KeyAlgoRSASHA256 || algorithm == ssh.KeyAlgoRSASHA512 {
			keyType = ssh.KeyAlgoRSA
		}
		switch {
		case strings.Contains(algorithm, "-cert-"):
			certificates = append(certificates, algorithm)
		case slices.ContainsFunc(known, func(k knownhosts.KnownKey) bool { return k.Key.Type() == keyType }):
			onRecord = append(onRecord, algorithm)
		default:
			others = append(others, algorithm)
		}
	}
	return slices.Concat(onRecord, certificates, others)
}

// Close ends the connection.
func (s *Shell) Close() { _ = s.client.Close() }

// runInput saves its input before running it, so that no command of the script can swallow the rest.
const runInput = `/bin/bash -c 'script=$(mktemp) && trap "rm -f $script" EXIT && cat >"$script" && /bin/bash "$script"'`

// RunAsRoot runs a bash script once and returns what it printed. An error quotes none of the script.
func (s *Shell) RunAsRoot(ctx context.Context, script string) (string, error) {
	started := time.Now()
	defer context.AfterFunc(ctx, s.Close)()
	command := runInput
	if !s.isRoot {
		command = "sudo -n " + command
	}
	var output, stderr bytes.Buffer
	session, err := s.client.NewSession()
	if err == nil {
		defer func() { _ = session.Close() }()
		session.Stdin, session.Stdout, session.Stderr = strings.NewReader(script), &output, &stderr
		err = session.Run(command)
	}
	switch {
	case err == nil:
		return output.String(), nil
	case ctx.Err() != nil:
		return "", transport.ContextError(ctx, started)
	}
	return "", transport.Errorf(transport.Unclassified, "%s",
		strings.Join(append([]string{err.Error()}, lastErrorLines(stderr.String(), script)...), "; "))
}

// lastErrorLines picks the last lines that a failed script printed. Juju's
// scripts hold passwords and trace themselves, so echoes of the script are left out.
func lastErrorLines(printed, script string) (lines []string) {
	for line := range strings.Lines(printed) {
		line = strings.TrimSpace(line)
		echo := strings.HasPrefix(line, "+") || strings.Contains(script, strings.Trim(line, `'"`))
		if !echo && !strings.Contains(line, "password:") {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-5):]
}
