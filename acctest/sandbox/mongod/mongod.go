// Package mongod runs a throw-away MongoDB replica set of one member.
package mongod

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/juju/mgo/v3"
	"github.com/juju/mgo/v3/bson"
)

const (
	replicaSet   = "juju"
	startTimeout = 2 * time.Minute
	memoryFolder = "/dev/shm"
	memoryNeeded = 2 << 30
)

// watchdog runs "$@" until its standard input closes, which the kernel sees to
// however this process ends, and then removes the data in "$0".
const watchdog = `exec 3<&0
"$@" & server=$!
{ read -r _ <&3; kill -9 $server; } & reader=$!
wait $server 2>/dev/null
kill $reader 2>/dev/null
rm -rf -- "$0"`

// Server is a running mongod.
type Server struct {
	Session *mgo.Session
	// Running ends when mongod does.
	Running context.Context

	logPath  string
	lifeline io.Closer
}

// Start runs the program that Find returned, with its log in dir, until Stop or the end of this process.
func Start(ctx context.Context, path, dir string) (*Server, error) {
	port, reservation, err := reservePort()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reservation.Close() }()
	s, err := launch(path, port, dir)
	if err != nil {
		return nil, err
	}
	if s.Session, err = s.initiate(ctx, net.JoinHostPort("127.0.0.1", port)); err != nil {
		s.Stop()
		return nil, fmt.Errorf("starting MongoDB: %w; %s", err, s.LastWords())
	}
	return s, nil
}

// Stop ends mongod and removes its data.
func (s *Server) Stop() {
	_ = s.lifeline.Close()
	<-s.Running.Done()
}

// LastWords quotes the end of the log for an error, since a temporary folder is gone before anybody can look.
func (s *Server) LastWords() string {
	const shown = 5
	log, err := os.ReadFile(s.logPath)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	// A long shutdown follows the cause, so errors and fatal messages are preferred.
	if severe := slices.DeleteFunc(slices.Clone(lines), isRoutine); len(severe) > 0 {
		lines = severe
	}
	return s.logPath + " says:\n" + strings.Join(lines[max(0, len(lines)-shown):], "\n")
}

func isRoutine(line string) bool {
	return strings.Contains(line, `"s":"I"`) || strings.Contains(line, `"s":"W"`)
}

func launch(path, port, dir string) (*Server, error) {
	logPath := filepath.Join(dir, "mongod.log")
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	data, err := dataFolder(dir)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", watchdog, data, path}, flags(port, data)...)...)
	cmd.Stdout, cmd.Stderr = log, log
	// In a group of its own, the watchdog outlives a signal to ours.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(data))
	}
	running, exited := context.WithCancel(context.Background())
	go func() {
		_ = cmd.Wait() // the cause is in the log
		exited()
	}()
	return &Server{Running: running, logPath: logPath, lifeline: lifeline}, nil
}

// flags trade durability and diagnostics, which nothing here needs, for CPU time.
func flags(port, data string) []string {
	return []string{
		"--bind_ip=127.0.0.1", "--port=" + port, "--nounixsocket", "--dbpath=" + data, "--replSet=" + replicaSet,
		"--quiet", "--slowms=10000", "--oplogSize=128", "--noscripting",
		"--networkMessageCompressors=disabled",
		"--wiredTigerCacheSizeGB=0.5",
		"--wiredTigerJournalCompressor=none",
		"--wiredTigerCollectionBlockCompressor=none",
		"--wiredTigerEngineConfigString=log=(file_max=16MB,prealloc=false),transaction_sync=(method=none)",
		"--setParameter=diagnosticDataCollectionEnabled=false",
		"--setParameter=enableFlowControl=false",
		"--setParameter=minSnapshotHistoryWindowInSeconds=5",
		"--setParameter=maxTransactionLockRequestTimeoutMillis=1000",
	}
}

// dataFolder prefers memory to the disk, where there is enough of it.
func dataFolder(fallback string) (string, error) {
	var fs syscall.Statfs_t
	if syscall.Statfs(memoryFolder, &fs) == nil && fs.Bavail*uint64(fs.Bsize) >= memoryNeeded {
		if dir, err := os.MkdirTemp(memoryFolder, "juju-sandbox-"); err == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp(fallback, "mongod-")
}

// reservePort returns a port that nothing listens on. Until the reservation is
// closed mongod can take it, but the system gives it to nobody else.
func reservePort() (port string, reservation io.Closer, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = listener.Close() }()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = client.Close() }()
	reservation, err = listener.Accept()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), reservation, err
}

func (s *Server) initiate(ctx context.Context, address string) (*mgo.Session, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.await(ctx, func() bool { return listening(address) }); err != nil {
		return nil, err
	}
	direct, err := mgo.DialWithInfo(&mgo.DialInfo{Addrs: []string{address}, Direct: true, Timeout: startTimeout})
	if err != nil {
		return nil, err
	}
	defer direct.Close()
	direct.SetMode(mgo.Monotonic, true)
	config := bson.M{"_id": replicaSet, "members": []bson.M{{"_id": 0, "host": address}}}
	if err := direct.Run(bson.M{"replSetInitiate": config}, nil); err != nil {
		return nil, err
	}
	if err := s.await(ctx, func() bool { return isPrimary(direct) }); err != nil {
		return nil, err
	}
	return mgo.DialWithTimeout(address, startTimeout)
}

func (s *Server) await(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case <-s.Running.Done():
			return errors.New("mongod has exited")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func listening(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

func isPrimary(session *mgo.Session) bool {
	var reply struct {
		Primary bool `bson:"ismaster"`
	}
	return session.Run("isMaster", &reply) == nil && reply.Primary
}
