package main

import "testing"

func TestShownLogLevel(t *testing.T) {
	for _, c := range []struct{ all, provider, want string }{
		{"", "", "OFF"}, {"info", "", "INFO"}, {"TRACE", "", ""}, {"JSON", "", ""}, {"1", "", ""}, {"WARN", "DEBUG", "DEBUG"}, {"", "TRACE", ""},
	} {
		env := map[string]string{"TF_LOG": c.all, "TF_LOG_PROVIDER": c.provider}
		if got := shownLogLevel(func(name string) string { return env[name] }); got != c.want {
			t.Errorf("with %v the level is %q, want %q", env, got, c.want)
		}
	}
}
