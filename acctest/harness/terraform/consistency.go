package terraform

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	quoted = `"(?:[^"\\]|\\.)*"`
	index  = `\[(?:` + quoted + `|[^\]])*\]`
	empty  = `cty\.(?:StringVal\(""\)|(?:List|Set|Map)ValEmpty\(.*\))`
)

var (
	// A note after a refresh lacks the words about tolerating.
	notePattern    = regexp.MustCompile(`produced an unexpected new value for (.+), but we are tolerating.*\n.*\n((?: +- .*\n?)+)`)
	problemPattern = regexp.MustCompile(`(?m)^ +- ((?:\.\w+|` + index + `)*): (.*)`)
	indexPattern   = regexp.MustCompile(index)
	// The SDK cannot tell null from empty.
	harmlessPattern = regexp.MustCompile(`^was null, but now |^was ` + empty + `, but now null$`)
	stringField     = regexp.MustCompile(`"(\w+)":cty\.StringVal\((` + quoted + `)\)`)
)

// problem is one way in which an applied resource differs from its plan.
type problem struct{ address, path, text string }

// CheckConsistency fails if an apply stored, for an attribute that the
// configuration sets, another value than it planned. Terraform forgives that in
// an SDK v2 provider and only logs it, so TF_LOG must be WARN or finer.
func (w *Workspace) CheckConsistency(result *Result) error {
	if level := w.Env["TF_LOG"]; !slices.Contains([]string{"WARN", "INFO", "DEBUG", "TRACE"}, level) {
		return fmt.Errorf("with TF_LOG=%q the log cannot show an inconsistent result", level)
	}
	problems := parseProblems(result.Log)
	if len(problems) == 0 {
		return nil
	}
	state, err := w.State()
	if err != nil {
		return err
	}
	configured, err := readConfigured(os.DirFS(w.Dir))
	if err != nil {
		return err
	}
	var faults []string
	for _, p := range problems {
		if configured.sets(p) && !p.harmless(state) {
			faults = append(faults, p.address+p.path+": "+p.text)
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("the provider stored values that it had not planned:\n  %s", strings.Join(faults, "\n  "))
	}
	return nil
}

func parseProblems(log string) (problems []problem) {
	for _, note := range notePattern.FindAllStringSubmatch(log, -1) {
		for _, match := range problemPattern.FindAllStringSubmatch(note[2], -1) {
			problems = append(problems, problem{address: note[1], path: match[1], text: match[2]})
		}
	}
	return problems
}

func (p problem) harmless(state *State) bool {
	if strings.HasPrefix(p.text, "planned set element cty.ObjectVal") {
		return p.elementWasKept(state.Resources[p.address].Attributes)
	}
	return harmlessPattern.MatchString(p.text)
}

// elementWasKept looks in the state for a block with every string that was
// planned for it, since the log does not say how a set's element differs.
func (p problem) elementWasKept(stored Values) bool {
	set := strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimPrefix(p.path, "."))
	planned := stringField.FindAllStringSubmatch(p.text, -1)
	for i := range stored.Len(set) {
		differs := slices.ContainsFunc(planned, func(field []string) bool {
			return field[2] != `""` && field[2] != strconv.Quote(stored[fmt.Sprintf("%s.%d.%s", set, i, field[1])])
		})
		if !differs {
			return true
		}
	}
	return false
}

// configured holds the resources of a plan as "type.name", and what they set as
// "type.name.block.attribute". Resources of one name in different modules are merged.
type configured map[string]bool

// sets is true when in doubt: for a resource that is declared elsewhere.
func (c configured) sets(p problem) bool {
	parts := strings.Split(indexPattern.ReplaceAllString(p.address, ""), ".")
	resource := strings.Join(parts[max(0, len(parts)-2):], ".")
	return !c[resource] || c[resource+indexPattern.ReplaceAllString(p.path, "")]
}

func readConfigured(folder fs.FS) (configured, error) {
	c := configured{}
	return c, fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".tf") {
			return err
		}
		source, err := fs.ReadFile(folder, path)
		if err != nil {
			return err
		}
		file, _ := hclsyntax.ParseConfig(source, path, hcl.InitialPos) // Terraform has judged the syntax.
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if block.Type == "resource" {
				c.add(strings.Join(block.Labels, "."), block.Body)
			}
		}
		return nil
	})
}

func (c configured) add(path string, body *hclsyntax.Body) {
	c[path] = true
	for name, attribute := range body.Attributes {
		if literal, ok := attribute.Expr.(*hclsyntax.LiteralValueExpr); !ok || !literal.Val.IsNull() {
			c[path+"."+name] = true
		}
	}
	for _, block := range body.Blocks {
		switch block.Type {
		case "dynamic":
			c.add(path+"."+strings.Join(block.Labels, ""), block.Body)
		case "content":
			c.add(path, block.Body)
		default:
			c.add(path+"."+block.Type, block.Body)
		}
	}
}
