package agents

import (
	"container/list"
	"time"
)

// queue holds each task once, the longest waiting first.
type queue struct {
	order   list.List
	entries map[task]*list.Element
}

type entry struct {
	task
	since time.Time
}

// push adds a task. With restart, one that is there already begins its wait again.
func (q *queue) push(t task, restart bool) {
	if element, ok := q.entries[t]; ok {
		if !restart {
			return
		}
		q.order.Remove(element)
	}
	if q.entries == nil {
		q.entries = map[task]*list.Element{}
	}
	q.entries[t] = q.order.PushBack(entry{t, time.Now()})
}

func (q *queue) empty() bool { return q.order.Len() == 0 }

// pop removes the first task if it has waited for delay, and otherwise says how
// long is left. The queue must not be empty.
func (q *queue) pop(delay time.Duration) (t task, left time.Duration) {
	first := q.order.Front().Value.(entry)
	if left := delay - time.Since(first.since); left > 0 {
		return task{}, left
	}
	q.order.Remove(q.order.Front())
	delete(q.entries, first.task)
	return first.task, 0
}
