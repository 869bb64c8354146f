package faultproxy

import (
	"maps"
	"sync"
)

// Controller is the key in Counts.Logins for logins to no model.
const Controller = ""

// Counts is what clients have sent to a Proxy, whether or not a fault met it.
type Counts struct {
	// Connections is the number of TCP connections accepted.
	Connections int
	// Logins counts login requests by model UUID, or under Controller.
	Logins map[string]int
	// Calls counts API calls by "Facade.Method". Logins are not among them.
	Calls map[string]int
	// Requests counts plain HTTP requests by "METHOD /path".
	Requests map[string]int
	// BytesToController and BytesFromController are measured outside TLS.
	BytesToController, BytesFromController int64
}

// TotalLogins is the number of logins to the controller and to all models.
func (c Counts) TotalLogins() int { return sum(c.Logins) }

// TotalCalls is the number of API calls other than keep-alive pings, whose
// number depends on time and not on the work done.
func (c Counts) TotalCalls() int { return sum(c.Calls) - c.Calls[pingCall] }

func sum(counts map[string]int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// Counts returns the counts since the start or the last ResetCounts.
func (p *Proxy) Counts() (snapshot Counts) {
	p.counters.update(func(c *Counts) {
		snapshot = *c
		snapshot.Logins = maps.Clone(c.Logins)
		snapshot.Calls = maps.Clone(c.Calls)
		snapshot.Requests = maps.Clone(c.Requests)
	})
	return snapshot
}

// ResetCounts sets every count to zero.
func (p *Proxy) ResetCounts() {
	p.counters.update(func(c *Counts) { *c = Counts{} })
}

type counters struct {
	mu     sync.Mutex
	counts Counts
}

func (c *counters) update(change func(*Counts)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts.Calls == nil {
		c.counts.Logins, c.counts.Calls, c.counts.Requests = map[string]int{}, map[string]int{}, map[string]int{}
	}
	change(&c.counts)
}
