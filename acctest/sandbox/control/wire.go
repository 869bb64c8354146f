package control

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

// client ignores proxy variables, which tests set for the provider.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

// Call is one call of the control API: a POST of a JSON Request to a path of
// that name. Both sides share the declaration, so their types cannot drift.
type Call[Request, Reply any] string

// None is the reply of a call that returns nothing.
type None struct{}

// Serve answers the call on mux.
func (c Call[Request, Reply]) Serve(mux *http.ServeMux, answer func(Request) (Reply, error)) {
	mux.HandleFunc("POST /"+string(c), func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply, err := answer(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		_ = json.NewEncoder(w).Encode(reply) // fails only when the client has gone
	})
}

func (c Call[Request, Reply]) ask(s *Sandbox, request Request) (reply Reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	response, err := client.Post(s.Info.ControlURL+"/"+string(c), "application/json", bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(response.Body); err != nil {
		return reply, err
	}
	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("sandbox %s: %s", string(c), bytes.TrimSpace(body))
	}
	return reply, json.Unmarshal(body, &reply)
}

func (c Call[Request, Reply]) tell(s *Sandbox, request Request) error {
	_, err := c.ask(s, request)
	return err
}
