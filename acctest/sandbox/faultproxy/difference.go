package faultproxy

import (
	"encoding/json"
	"net/http"

	"github.com/gorilla/websocket"
)

// difference serves one method as another kind of server does. It may call the controller behind the proxy any number of
// times. Its result is encoded as JSON, and a *wireError keeps its code.
type difference func(x *exchange) (any, error)

// httpDifference is a difference in the requests that are not websockets, such as uploads.
type httpDifference func(w http.ResponseWriter, r *http.Request, controller http.Handler)

// exchange is one call that a persona serves.
type exchange struct {
	call
	session *session
}

// ownRequests is the first ID of the proxy's own calls, far above any that a client reaches.
const ownRequests = 1 << 40

// pass sends the client's call to the controller with these arguments, which may be x.Params, and decodes the response.
func (x *exchange) pass(args, result any) error {
	return x.ask(x.Facade, x.Version, x.Method, args, result)
}

// ask makes a call on the client's connection, and so as the client's user.
func (x *exchange) ask(facade string, version int, method string, args, result any) error {
	s := x.session
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	own := call{RequestID: ownRequests + s.ownCalls.Add(1), Facade: facade, Version: version, Method: method, Params: encoded}
	frame, err := json.Marshal(own)
	if err != nil {
		return err
	}
	replies := make(chan reply, 1)
	s.watch(own.RequestID, watch{replies: replies})
	s.controller.send(websocket.TextMessage, frame)
	select {
	case <-s.link.ctx.Done():
		return s.link.ctx.Err()
	case r := <-replies:
		if r.Message != "" {
			return &r.wireError
		}
		if result == nil || len(r.Response) == 0 {
			return nil
		}
		return json.Unmarshal(r.Response, result)
	}
}

// serveDifference answers as if the controller had, so that faults apply to a persona's replies too.
func (s *session) serveDifference(serve difference, c call) {
	r := reply{RequestID: c.RequestID}
	result, err := serve(&exchange{call: c, session: s})
	if err == nil {
		r.Response, err = json.Marshal(result)
	}
	if coded, ok := err.(*wireError); ok {
		r.wireError = *coded
	} else if err != nil {
		r.Message = err.Error()
	}
	if frame, ok := s.encode(c.RequestID, r); ok {
		s.onReply(websocket.TextMessage, frame)
	}
}
