package canon

import "testing"

func TestFileText(t *testing.T) {
	for name, content := range map[string]string{
		"plain":                   "é\nb\n",
		"mixed line ends":         "é\r\nb\r",
		"UTF-8 with a mark":       "\ufeffé\r\nb\r\n",
		"as PowerShell redirects": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00",
	} {
		if got := FileText([]byte(content)); got != "é\nb\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
