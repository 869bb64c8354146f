package canon

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileText returns what a text file says, whichever byte-order mark and line ends it was saved with.
func FileText(content []byte) string {
	// The decoders replace what they cannot read, and so never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

// YAMLFault returns the line at which a YAML parser failed, such as "line 3". It leaves out the parser's message, which
// may quote a secret.
func YAMLFault(err error) string {
	return cmp.Or(regexp.MustCompile(`line \d+`).FindString(err.Error()), "not YAML")
}
