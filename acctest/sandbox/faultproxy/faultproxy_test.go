package faultproxy

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type loginResult struct {
	Servers       [][]hostPort     `json:"servers"`
	Facades       []facadeVersions `json:"facades"`
	ServerVersion string           `json:"server-version"`
	ControllerTag string           `json:"controller-tag"`
}

func (c *client) login() (result loginResult) {
	c.check(json.Unmarshal(c.call("Admin", 3, "Login", `{"auth-tag":"user-a","credentials":"p"}`).Response, &result))
	return result
}

func TestLoginTeachesTheFrontsAddresses(t *testing.T) {
	x := newFixture(t)
	result := x.dial(1).login()
	var learned []string
	for _, server := range result.Servers {
		learned = append(learned, server[0].Value+":"+strconv.Itoa(server[0].Port))
	}
	expect(t, "addresses", learned, x.Addresses())
	expect(t, "an untouched field", result.ControllerTag, "controller-1")
	login := x.Logins()[0]
	expect(t, "login", []string{login.Address, login.Model, login.AuthTag, login.Password},
		[]string{x.Addresses()[1], "m1", "user-a", "p"})

	x.check(x.Advertise("[::1]:17"))
	expect(t, "servers", x.dial(0).login().Servers, [][]hostPort{{{"::1", "ipv6", "local-cloud", 17}}})
}

func TestPersonas(t *testing.T) {
	x := newFixture(t)
	x.Pose(Juju29())
	c := x.dial(0)
	result := c.login()
	expect(t, "version", result.ServerVersion, "2.9.45")
	expect(t, "facades", result.Facades, []facadeVersions{{"Application", []int{15}}, {"MachineManager", []int{9}}})
	expect(t, "code above the cap", c.call("Application", 19, "Get", `1`).Code, "not implemented")
	expect(t, "error at the cap", c.call("Application", 15, "Get", `1`).Message, "")

	x.Pose(Juju4())
	x.CapFacade("Application", 19)
	expect(t, "facades", c.login().Facades,
		[]facadeVersions{{"Application", []int{15, 19}}, {"SecretBackends", []int{1}}, {"MachineManager", []int{11}}})
}

func TestCounts(t *testing.T) {
	x := newFixture(t)
	c := x.dial(0)
	c.login()
	c.call("Client", 8, "FullStatus", `"`+strings.Repeat("x", 100_000)+`"`)
	c.call("Pinger", 1, "Ping", `1`)
	counts := x.Counts()
	expect(t, "logins", counts.Logins, map[string]int{"m1": 1})
	expect(t, "calls", counts.Calls, map[string]int{"Client.FullStatus": 1, "Pinger.Ping": 1})
	expect(t, "totals", []int{counts.Connections, counts.TotalLogins(), counts.TotalCalls()}, []int{1, 1, 1})
	for _, n := range []int64{counts.BytesToController, counts.BytesFromController} {
		if n < 100_000 || n > 110_000 {
			t.Errorf("counted %d bytes for a message of 100,000", n)
		}
	}
	x.ResetCounts()
	expect(t, "calls after a reset", x.Counts().TotalCalls(), 0)
}

func TestModes(t *testing.T) {
	x := newFixture(t)
	open := x.dial(0)

	x.Address(0).SetMode(Refusing)
	if _, _, err := x.tryDial(0, "/api", timeout); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("dialling a refusing address: %v", err)
	}
	open.call("A", 1, "B", `1`)

	x.Address(0).SetMode(Silent)
	open.send("A", 1, "B", `2`)
	if _, _, err := x.tryDial(0, "/api", 100*time.Millisecond); !os.IsTimeout(err) {
		t.Errorf("dialling a silent address: %v", err)
	}
	expect(t, "calls run by the end of the silence", x.ran.Load(), 1)
	x.dial(1).call("A", 1, "B", `3`)

	x.Address(0).SetMode(Up)
	held, err := open.receive()
	x.check(err)
	expect(t, "the held call's result", string(held.Response), "2")

	x.Cut()
	if _, err := open.receive(); err == nil || os.IsTimeout(err) {
		t.Errorf("reading a cut connection: %v", err)
	}
	x.dial(0).call("A", 1, "B", `4`)
}

func TestHandshakeRefusalIsPassedOn(t *testing.T) {
	x := newFixture(t)
	_, response, err := x.tryDial(0, "/model/starting/api", timeout)
	if response == nil || response.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("got %v, %v", response, err)
	}
}

// One after another, these calls would take far longer than the client waits.
func TestLatencyDoesNotSerialiseCalls(t *testing.T) {
	const rtt, calls = 2 * time.Second, 200
	x := newFixture(t)
	c := x.dial(0)
	x.SetRTT(rtt)
	start := time.Now()
	for range calls {
		c.send("A", 1, "B", `1`)
	}
	for range calls {
		_, err := c.receive()
		x.check(err)
	}
	if took := time.Since(start); took < rtt {
		t.Errorf("replies came after %v, in less than a round trip", took)
	}
}

func TestCallFaults(t *testing.T) {
	for name, tc := range map[string]struct {
		fault     Fault
		want      reply
		cut, runs bool
	}{
		"refuse":     {fault: Refuse("try again", "busy"), want: reply{RequestID: 1, wireError: wireError{"busy", "try again"}}},
		"answer":     {fault: Answer(`{"a":1}`), want: reply{RequestID: 1, Response: []byte(`{"a":1}`)}},
		"substitute": {fault: Substitute("C", 2, `7`), want: reply{RequestID: 1, Response: []byte(`7`)}, runs: true},
		"drop":       {fault: Drop(), cut: true},
		"lose reply": {fault: LoseReply(), cut: true, runs: true},
	} {
		t.Run(name, func(t *testing.T) {
			x := newFixture(t)
			x.Inject(Rule{Call: "A.B", Fault: tc.fault})
			c := x.dial(0)
			c.send("A", 1, "B", `1`)
			got, err := c.receive()
			expect(t, "cut", err != nil && !os.IsTimeout(err), tc.cut)
			expect(t, "ran", x.ran.Load() == 1, tc.runs)
			if diff := cmp.Diff(tc.want, got, cmp.AllowUnexported(reply{})); diff != "" {
				t.Error(diff)
			}
			expect(t, "the next call's result", string(x.dial(0).call("A", 1, "B", `1`).Response), "1")
		})
	}
}

func TestStalledCallsHoldUpNoOthers(t *testing.T) {
	x := newFixture(t)
	hung := x.Inject(Rule{Call: "A.Hang", Fault: Hang()})
	delayed := x.Inject(Rule{Call: "A.Delay", Delay: time.Hour})
	withheld := x.Inject(Rule{Call: "A.Withhold", Fault: WithholdReply()})
	c := x.dial(0)
	for _, method := range []string{"Hang", "Delay", "Withhold"} {
		c.send("A", 1, method, `1`)
	}
	<-hung.Done()
	<-delayed.Reached()
	<-withheld.Done()
	expect(t, "calls run once the rules are done", x.ran.Load(), 1)
	expect(t, "the first reply's ID", c.call("A", 1, "B", `1`).RequestID, 4)
	expect(t, "calls run", x.ran.Load(), 2)
}

func TestCallbacksRunAroundTheCall(t *testing.T) {
	x := newFixture(t)
	ran := make(chan int64, 2)
	note := func() { ran <- x.ran.Load() }
	x.Inject(Rule{Call: "A.B", Before: note, After: note})
	x.dial(0).call("A", 1, "B", `1`)
	expect(t, "calls run before and after", []int64{<-ran, <-ran}, []int64{0, 1})
}

func TestRulesPickCalls(t *testing.T) {
	x := newFixture(t)
	c := x.dial(0)
	refused := func(rule Rule, calls int) (indexes []int) {
		rule.Fault = Refuse("", "no")
		injection := x.Inject(rule)
		defer injection.Remove()
		c.login()
		c.call("Pinger", 1, "Ping", `1`)
		for i := range calls {
			if c.call("A", 1, "B", strconv.Itoa(i)).Message != "" {
				indexes = append(indexes, i)
			}
		}
		expect(t, "hits", injection.Hits(), len(indexes))
		return indexes
	}
	expect(t, "skip and times", refused(Rule{Call: "A.*", Skip: 1, Times: 2}, 5), []int{1, 2})
	expect(t, "another call", refused(Rule{Call: "A.C"}, 2), nil)
	expect(t, "params", refused(Rule{Call: "*", Params: "1", Times: Always}, 12), []int{1, 10, 11})
	expect(t, "match", refused(Rule{Call: "*", Match: func(p json.RawMessage) bool { return string(p) == "3" }}, 5), []int{3})

	random := Rule{Call: "*", OneIn: 10, Seed: 1, Times: Always}
	first := refused(random, 200)
	expect(t, "the same seed", refused(random, 200), first)
	random.Seed = 2
	if len(first) < 10 || len(first) > 30 || slices.Equal(refused(random, 200), first) {
		t.Errorf("one in ten of 200 calls with seed 1, which seed 2 must not repeat: %v", first)
	}
}

func TestHTTPRequests(t *testing.T) {
	x := newFixture(t)
	transport := &http.Transport{TLSClientConfig: x.tls()}
	defer transport.CloseIdleConnections()
	post := func() string {
		response, err := (&http.Client{Transport: transport, Timeout: timeout}).
			Post("https://"+x.Addresses()[2]+"/charms", "text/plain", strings.NewReader("zip"))
		if err != nil {
			return "broken"
		}
		defer discard(response.Body)
		body, err := io.ReadAll(response.Body)
		x.check(err)
		return strconv.Itoa(response.StatusCode) + " " + string(body)
	}
	x.Inject(Rule{Request: "POST /charms", Times: 2, Fault: Status(500, "oops")})
	x.Inject(Rule{Request: "/charms", Fault: LoseReply()})
	expect(t, "answers", []string{post(), post(), post(), post()},
		[]string{`500 {"error":"oops"}`, `500 {"error":"oops"}`, "broken", "200 " + x.Addresses()[2] + " got zip"})
	expect(t, "requests run", x.ran.Load(), 2)
	expect(t, "requests counted", x.Counts().Requests, map[string]int{"POST /charms": 4})
}
