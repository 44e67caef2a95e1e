package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"yesman/internal/api/control"
)

const maxRequestBytes = 64 << 10

// badRequest is an error in what the browser sent.
type badRequest struct{ error }

func badRequestf(format string, args ...any) error { return badRequest{fmt.Errorf(format, args...)} }

// reading serves a route that changes nothing.
func reading[Reply any](read func(context.Context, url.Values) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := read(r.Context(), r.URL.Query())
		respond(w, reply, err)
	}
}

// action serves a change that has nothing to report but its failure.
func action[Request any](do func(context.Context, Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := decode[Request](w, r)
		if err == nil {
			err = do(r.Context(), request)
		}
		if err != nil {
			fail(w, err)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

// replying serves a change that has something to say.
func replying[Request, Reply any](do func(context.Context, Request) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := decode[Request](w, r)
		if err != nil {
			fail(w, err)
			return
		}
		reply, err := do(r.Context(), request)
		respond(w, reply, err)
	}
}

func decode[Request any](w http.ResponseWriter, r *http.Request) (request Request, err error) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return request, badRequestf("cannot read the request: %w", err)
	}
	return request, nil
}

func respond[Reply any](w http.ResponseWriter, reply Reply, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(reply)
	}
	if err != nil {
		fail(w, err)
		return
	}
	write(w, "application/json", body)
}

// fail replies with an error in words for the person.
func fail(w http.ResponseWriter, err error) {
	status := http.StatusConflict
	if _, isBad := errors.AsType[badRequest](err); isBad {
		status = http.StatusBadRequest
	} else if errors.Is(err, control.ErrNotSaved) {
		status = http.StatusInternalServerError
	}
	http.Error(w, masked(err.Error()), status)
}

// lastOf reads how many items a request asks for, up to limit.
func lastOf(query url.Values, noun string, limit int) (int, error) {
	last, err := strconv.Atoi(query.Get("last"))
	if err != nil || last < 1 {
		return 0, badRequestf("%q is not a number of %s", query.Get("last"), noun)
	}
	return min(last, limit), nil
}

// extent says how much of a list a reply holds.
type extent struct {
	More    bool `json:"more"`   // there are further items
	Capped  bool `json:"capped"` // asking for more would bring none
	Damaged int  `json:"damaged"`
}
