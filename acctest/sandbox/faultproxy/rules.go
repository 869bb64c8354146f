package faultproxy

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Always, as Rule.Times, keeps a rule in force until it is removed.
const Always = -1

const pingCall = "Pinger.Ping"

// Rule picks API calls or HTTP requests and says what happens to them. A call
// meets the oldest rule that picks it, and no other.
type Rule struct {
	// Call picks API calls: "Application.Deploy", or a prefix that ends in a
	// star, such as "Application.Deploy*" or "*". A star never picks a
	// keep-alive ping, and "*" alone picks no login.
	Call string
	// Request picks plain HTTP requests instead, by text that is found in
	// "METHOD /path?query".
	Request string
	// Params, if set, is text that must be found in the call's JSON parameters.
	Params string
	// Match, if set, must also accept the call's parameters.
	Match func(params json.RawMessage) bool

	// Skip is how many picked calls pass untouched first.
	Skip int
	// Times is how many calls the rule then meets. Zero means once.
	Times int
	// OneIn, if set, lets the rule meet each picked call with a chance of one in
	// that many, drawn from Seed.
	OneIn int
	Seed  uint64

	// Before runs when the call arrives. Only this call waits for it.
	Before func()
	// Delay holds the call for that long before it goes on.
	Delay time.Duration
	// Fault is what then happens to the call. By default it simply runs.
	Fault Fault
	// After runs once the controller has answered, before the client hears of it.
	After func()

	done func() // closes Injection.Done
}

// Fault is a way for a call or a request to go wrong.
type Fault struct {
	kind faultKind
	// An error's code and message, a canned result, or a substitute call.
	code, message string
	body          json.RawMessage
	version       int
	status        int
}

type faultKind int

const (
	pass faultKind = iota
	refuse
	answer
	substitute
	drop
	hang
	loseReply
	withholdReply
)

// runs reports whether the controller gets the call.
func (f Fault) runs() bool { return !slices.Contains([]faultKind{refuse, answer, drop, hang}, f.kind) }

// Refuse answers with a Juju error, without running the call. The code may be
// empty. An HTTP request gets status 500, as Juju gives for most errors.
func Refuse(code, message string) Fault {
	return Fault{kind: refuse, code: code, message: message, status: 500}
}

// Status answers an HTTP request with that status and message, without running it.
func Status(status int, message string) Fault {
	return Fault{kind: refuse, message: message, status: status}
}

// Answer replies with the given JSON, without running the call.
func Answer(result string) Fault { return Fault{kind: answer, body: json.RawMessage(result)} }

// Substitute runs another method of the same facade in the call's place, with
// the given JSON parameters. It can stand in for a kind of login that the
// controller lacks.
func Substitute(method string, version int, params string) Fault {
	return Fault{kind: substitute, message: method, version: version, body: json.RawMessage(params)}
}

// Drop cuts the connection without running the call.
func Drop() Fault { return Fault{kind: drop} }

// Hang neither runs nor answers the call. The connection stays healthy.
func Hang() Fault { return Fault{kind: hang} }

// LoseReply runs the call, and cuts the connection in place of replying.
func LoseReply() Fault { return Fault{kind: loseReply} }

// WithholdReply runs the call and never replies. The connection stays healthy.
func WithholdReply() Fault { return Fault{kind: withholdReply} }

// Injection is a rule in force.
type Injection struct {
	rule    Rule
	set     *ruleSet
	random  *rand.Rand
	skipped int
	hits    atomic.Int64
	reached chan struct{}
	done    chan struct{}
}

// Inject puts a rule in force.
func (p *Proxy) Inject(rule Rule) *Injection {
	if rule.Times == 0 {
		rule.Times = 1
	}
	injection := &Injection{
		rule:    rule,
		set:     &p.rules,
		random:  rand.New(rand.NewPCG(rule.Seed, 0)),
		reached: make(chan struct{}),
		done:    make(chan struct{}),
	}
	injection.rule.done = sync.OnceFunc(func() { close(injection.done) })
	p.rules.mu.Lock()
	defer p.rules.mu.Unlock()
	p.rules.injections = append(p.rules.injections, injection)
	return injection
}

// LoseReplies loses one reply in n at random, of API calls and of HTTP requests.
func (p *Proxy) LoseReplies(n int, seed uint64) (calls, requests *Injection) {
	return p.Inject(Rule{Call: "*", OneIn: n, Seed: seed, Times: Always, Fault: LoseReply()}),
		p.Inject(Rule{Request: "/", OneIn: n, Seed: seed, Times: Always, Fault: LoseReply()})
}

// ClearRules removes every rule. Calls that hang already go on hanging.
func (p *Proxy) ClearRules() {
	p.rules.mu.Lock()
	defer p.rules.mu.Unlock()
	p.rules.injections = nil
}

// Hits is how many calls the rule has met.
func (i *Injection) Hits() int { return int(i.hits.Load()) }

// Reached is closed when the rule first meets a call.
func (i *Injection) Reached() <-chan struct{} { return i.reached }

// Done is closed when a call that the rule met can change nothing more: the
// controller has answered it, or the fault has kept it from running.
func (i *Injection) Done() <-chan struct{} { return i.done }

// Remove takes the rule out of force.
func (i *Injection) Remove() {
	i.set.mu.Lock()
	defer i.set.mu.Unlock()
	i.set.injections = slices.DeleteFunc(i.set.injections, func(other *Injection) bool { return other == i })
}

// take decides whether the rule meets a call that it has picked.
func (i *Injection) take() bool {
	switch {
	case i.skipped < i.rule.Skip:
		i.skipped++
		return false
	case i.Hits() == i.rule.Times, i.rule.OneIn > 0 && i.random.IntN(i.rule.OneIn) != 0:
		return false
	}
	if i.hits.Add(1) == 1 {
		close(i.reached)
	}
	return true
}

func (r *Rule) picksCall(name string, params json.RawMessage) bool {
	named := r.Call == name
	if prefix, starred := strings.CutSuffix(r.Call, "*"); starred {
		named = strings.HasPrefix(name, prefix) && name != pingCall && (prefix != "" || !isLogin(name))
	}
	return named && bytes.Contains(params, []byte(r.Params)) && (r.Match == nil || r.Match(params))
}

func (r *Rule) picksRequest(line string) bool {
	return r.Request != "" && strings.Contains(line, r.Request)
}

type ruleSet struct {
	mu         sync.Mutex
	injections []*Injection
}

// find returns the rule that meets a call, or nil.
func (s *ruleSet) find(picks func(*Rule) bool) *Rule {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, injection := range s.injections {
		if picks(&injection.rule) && injection.take() {
			return &injection.rule
		}
	}
	return nil
}

// prepare runs the rule's first steps, and reports whether the client is still there.
func (r *Rule) prepare(l *link) bool {
	if r.Before != nil {
		r.Before()
	}
	if !r.Fault.runs() {
		defer r.done()
	}
	return sleep(l.ctx, r.Delay)
}

// finish runs the rule's last steps, and reports whether the reply is to be sent.
func (r *Rule) finish(l *link) bool {
	if r.After != nil {
		r.After()
	}
	if r.Fault.kind == loseReply {
		l.cut()
	}
	r.done()
	return r.Fault.kind != loseReply && r.Fault.kind != withholdReply
}
