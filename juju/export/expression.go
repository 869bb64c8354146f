package export

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

type expression = hclwrite.Tokens

// lineWidth is the length beyond which a list gets a line for each member.
const lineWidth = 80

func token(kind hclsyntax.TokenType, text string) *hclwrite.Token {
	return &hclwrite.Token{Type: kind, Bytes: []byte(text)}
}

// reference is for names that the writer has made, such as juju_model.prod.uuid, and never for a user's text.
func reference(names ...string) expression {
	return hclwrite.TokensForIdentifier(strings.Join(names, "."))
}

func number(n int) expression { return hclwrite.TokensForValue(cty.NumberIntVal(int64(n))) }

// part is a piece of a template: literal text, or else a reference.
type part struct {
	text string
	ref  expression
}

func quoted(text string) expression { return template(part{text: text}) }

// template returns a quoted string, or the bare reference if there is nothing else.
func template(parts ...part) expression {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.text == "" && p.ref == nil })
	if len(parts) == 1 && parts[0].ref != nil {
		return parts[0].ref
	}
	tokens := expression{token(hclsyntax.TokenOQuote, `"`)}
	for i, p := range parts {
		if p.ref == nil {
			tokens = append(tokens, token(hclsyntax.TokenQuotedLit, escape(p.text, i < len(parts)-1)))
			continue
		}
		tokens = append(tokens, token(hclsyntax.TokenTemplateInterp, "${"))
		tokens = append(append(tokens, p.ref...), token(hclsyntax.TokenTemplateSeqEnd, "}"))
	}
	return append(tokens, token(hclsyntax.TokenCQuote, `"`))
}

var (
	signsBeforeEscape = regexp.MustCompile(`([$%]+)(\$\$\{|%%\{)`)
	signsAtEnd        = regexp.MustCompile(`[$%]+$`)
	spellSigns        = strings.NewReplacer("$", `\u0024`, "%", `\u0025`).Replace
)

// escape is hclwrite's, except for a "$" or "%" just before an escape or a reference, which HCL would take as part of that.
func escape(text string, beforeReference bool) string {
	literal := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	literal = signsBeforeEscape.ReplaceAllStringFunc(literal[1:len(literal)-1], func(match string) string {
		signs := len(match) - len("$${")
		return spellSigns(match[:signs]) + match[signs:]
	})
	if beforeReference {
		return signsAtEnd.ReplaceAllStringFunc(literal, spellSigns)
	}
	return literal
}

// bareValue matches the text that Terraform gives back unchanged if it is written without quotes.
var bareValue = regexp.MustCompile(`^(true|false|0|-?[1-9][0-9]{0,17})$`)

// mapValue spells a value of a resource's map of strings as a person would.
func mapValue(text string) expression {
	if bareValue.MatchString(text) {
		return expression{token(hclsyntax.TokenNumberLit, text)}
	}
	if tokens, faithful := heredoc(text); faithful {
		return tokens
	}
	return quoted(text)
}

// heredoc is not faithful to text that lacks a final newline, or has what an editor or HCL's unindenting would change.
func heredoc(text string) (tokens expression, faithful bool) {
	invisible := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if strings.Count(text, "\n") < 2 || strings.ContainsFunc(text, invisible) || strings.Contains(text, " \n") {
		return nil, false
	}
	const indent = "    "
	tokens = expression{token(hclsyntax.TokenOHeredoc, "<<-EOT\n")}
	for line := range strings.Lines(strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text)) {
		if line != "\n" {
			line = indent + "  " + line
		}
		tokens = append(tokens, token(hclsyntax.TokenStringLit, line))
	}
	tokens = append(tokens, token(hclsyntax.TokenCHeredoc, indent+"EOT"))

	file, faults := hclsyntax.ParseConfig([]byte("value = "+string(tokens.Bytes())+"\n"), "", hcl.InitialPos)
	if faults.HasErrors() {
		return nil, false
	}
	value, faults := file.Body.(*hclsyntax.Body).Attributes["value"].Expr.Value(nil)
	return tokens, !faults.HasErrors() && value.RawEquals(cty.StringVal(text))
}

var bareKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// object writes a map with a line for each key, in order. It returns nil for an empty one.
func object[V any](entries map[string]V, spell func(key string, value V) expression) expression {
	var attributes []hclwrite.ObjectAttrTokens
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		name := quoted(key)
		if bareKey.MatchString(key) && !slices.Contains([]string{"for", "null", "true", "false"}, key) {
			name = hclwrite.TokensForIdentifier(key)
		}
		attributes = append(attributes, hclwrite.ObjectAttrTokens{Name: name, Value: spell(key, entries[key])})
	}
	if len(attributes) == 0 {
		return nil
	}
	return hclwrite.TokensForObject(attributes)
}

// binding writes an entry of endpoint_bindings on one line. The default entry has no endpoint.
func binding(endpoint string, space expression) expression {
	equals := func() *hclwrite.Token { return token(hclsyntax.TokenEqual, "=") }
	tokens := expression{token(hclsyntax.TokenOBrace, "{")}
	if endpoint != "" {
		tokens = slices.Concat(tokens, reference("endpoint"), expression{equals()}, quoted(endpoint),
			expression{token(hclsyntax.TokenComma, ",")})
	}
	return slices.Concat(tokens, reference("space"), expression{equals()}, space, expression{token(hclsyntax.TokenCBrace, "}")})
}

// list returns nil if there are no members.
func list(members []expression) expression {
	if len(members) == 0 {
		return nil
	}
	if oneLine := hclwrite.TokensForTuple(members); len(oneLine.Bytes()) <= lineWidth {
		return oneLine
	}
	tokens := expression{token(hclsyntax.TokenOBrack, "["), token(hclsyntax.TokenNewline, "\n")}
	for _, member := range members {
		tokens = append(append(tokens, member...), token(hclsyntax.TokenComma, ","), token(hclsyntax.TokenNewline, "\n"))
	}
	return append(tokens, token(hclsyntax.TokenCBrack, "]"))
}

func listOf[T any](members []T, spell func(T) expression) expression {
	spelled := make([]expression, len(members))
	for i, member := range members {
		spelled[i] = spell(member)
	}
	return list(spelled)
}

// body leaves out what is unset, and puts an empty line around each block and each attribute of several lines.
type body struct {
	hcl               *hclwrite.Body
	started, wantsGap bool
}

func (b *body) begin(apart bool) {
	if b.started && (apart || b.wantsGap) {
		b.hcl.AppendNewline()
	}
	b.started, b.wantsGap = true, apart
}

func (b *body) set(name string, value expression) {
	if value != nil {
		b.begin(slices.ContainsFunc(value, func(t *hclwrite.Token) bool { return t.Type == hclsyntax.TokenNewline }))
		b.hcl.SetAttributeRaw(name, value)
	}
}

func (b *body) setText(name, text string) {
	if text != "" {
		b.set(name, quoted(text))
	}
}

func (b *body) block(kind string, labels ...string) *body {
	b.begin(true)
	return &body{hcl: b.hcl.AppendNewBlock(kind, labels).Body()}
}

// comment is for the writer's own sentences, and never for a user's text.
func (b *body) comment(sentence string) {
	b.hcl.AppendUnstructuredTokens(expression{token(hclsyntax.TokenComment, "# "+sentence+"\n")})
}
