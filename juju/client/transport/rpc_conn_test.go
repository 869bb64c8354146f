package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func TestAFailedRPCConnDeliversNothingLate(t *testing.T) {
	for cause, wantAll := range map[error]bool{errRetired: true, errors.New("silent for 12s"): false} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		client, err := net.Dial("tcp", listener.Addr().String())
		must(t, err)
		server, err := listener.Accept()
		must(t, errors.Join(err, listener.Close()))

		// The server reads nothing, so the end of this stays with the client's system.
		data, written := make([]byte, 64<<20), 0
		for written == 0 { // the deadline may pass before the write begins
			must(t, client.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
			if written, err = client.Write(data); !os.IsTimeout(err) {
				t.Fatalf("writing to a server that does not read: %v", err)
			}
		}
		rc := &rpcConn{socket: &socket{stream: &watchedConn{Conn: client}}}
		rc.alive, rc.end = context.WithCancelCause(t.Context())
		rc.close(cause)

		arrived, _ := io.Copy(io.Discard, server)
		must(t, server.Close())
		if all := arrived == int64(written); all != wantAll {
			t.Errorf("after %q, %d of %d bytes arrived", cause, arrived, written)
		}
	}
}
