package lifecycle

import (
	"errors"
	"slices"
	"testing"
)

func TestFormatDetail(t *testing.T) {
	for message, want := range map[string]string{
		"the charm is gone":           "The charm is gone.",
		"model_uuid must be set":      "model_uuid must be set.",
		`"x" is odd; did you mean y?`: `"x" is odd; did you mean y?`,
		"ébène failed.":               "ébène failed.",
	} {
		if got := FormatDetail(errors.New(message)); got != want {
			t.Errorf("%q becomes %q, want %q", message, got, want)
		}
	}
}

func TestSplitErrors_keepsEachAttribute(t *testing.T) {
	fault := errors.New("wrong")
	joined := errors.Join(AttributeError("a", fault), AttributeError("b", nil), errors.Join(fault, AttributeError("c", fault)))
	var paths []string
	for _, part := range splitErrors(joined) {
		paths = append(paths, AttributeOf(part))
	}
	if want := []string{"a", "", "c"}; !slices.Equal(paths, want) {
		t.Errorf("the attributes are %q, want %q", paths, want)
	}
}

func TestSplitID(t *testing.T) {
	for id, want := range map[string][]string{" m:a ": {"m", "a"}, "m:fd00::/64": {"m", "fd00::/64"}, "m": nil, "m:": nil, ":a": nil} {
		if got, err := SplitID(id, "MODEL:NAME"); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q gives %q and the error %v, want %q", id, got, err, want)
		}
	}
}
