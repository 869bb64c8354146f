package canon_test

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/juju/juju/core/constraints"
	"pgregory.net/rapid"

	"terraform-provider-juju/juju/canon"
)

// TestMain fixes the seed. The command line is parsed later, so -rapid.seed and -rapid.checks still apply.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// nearly draws one of a kind's examples after a few edits, so that it often still parses.
func nearly(k kind) *rapid.Generator[string] {
	examples := slices.Concat(slices.Sorted(maps.Keys(k.forms)), slices.Sorted(maps.Keys(k.refused)))
	insertion := rapid.OneOf(rapid.StringMatching(`[ \t\n\x00,:/@=.%^"\\\[\]0-9a-cGM-]{0,2}`), rapid.StringN(0, 2, -1),
		rapid.SampledFrom(examples))
	return rapid.Custom(func(t *rapid.T) string {
		text := rapid.SampledFrom(examples).Draw(t, "example")
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			to := rapid.IntRange(from, min(from+3, len(text))).Draw(t, "to")
			text = text[:from] + insertion.Draw(t, "insertion") + text[to:]
		}
		return text
	})
}

func TestCanonicalFormIsStable(t *testing.T) {
	forEachKind(t, func(t *testing.T, k kind) {
		texts := rapid.OneOf(nearly(k), nearly(k), rapid.String())
		rapid.Check(t, func(t *rapid.T) {
			text := texts.Draw(t, "text")
			once, err := k.canonical(text)
			if err != nil {
				if once != "" {
					t.Fatalf("%q gives both %q and %v", text, once, err)
				}
				return
			}
			if twice, err := k.canonical(once); twice != once || err != nil {
				t.Fatalf("%q gives %q, which gives %q, %v", text, once, twice, err)
			}
			if k.equal != nil && !k.equal(text, once) {
				t.Fatalf("%q differs from its canonical form %q", text, once)
			}
		})
	})
}

func TestEqualityAgreesWithCanonicalForm(t *testing.T) {
	// Two canonical forms keep a detail that equality ignores.
	ignoring := map[string]func(string) string{
		channelKind.name:   func(form string) string { return strings.TrimPrefix(form, "latest/") },
		placementKind.name: func(form string) string { return fmt.Sprint(slices.Sorted(strings.SplitSeq(form, ","))) },
	}
	for _, k := range kinds {
		if k.equal == nil {
			continue
		}
		texts := nearly(k)
		t.Run(k.name, rapid.MakeCheck(func(t *rapid.T) {
			a, b := texts.Draw(t, "a"), texts.Draw(t, "b")
			formA, errA := k.canonical(a)
			formB, errB := k.canonical(b)
			if ignore := ignoring[k.name]; ignore != nil {
				formA, formB = ignore(formA), ignore(formB)
			}
			if want := a == b || (errA == nil && errB == nil && formA == formB); k.equal(a, b) != want {
				t.Fatalf("equality of %q and %q should be %t", a, b, want)
			}
		}))
	}
}

func shuffled(t *rapid.T, separator string, parts ...string) string {
	return strings.Join(rapid.Permutation(parts).Draw(t, "order"), separator)
}

func spellSize(t *rapid.T, gib int) string {
	return rapid.SampledFrom([]string{fmt.Sprint(gib, "G"), fmt.Sprint(gib, ".0G"), fmt.Sprint(gib*1024, "M")}).Draw(t, "size")
}

// TestSpellingNeverMattersAndMeaningAlwaysDoes spells a value that depends on two numbers.
func TestSpellingNeverMattersAndMeaningAlwaysDoes(t *testing.T) {
	for _, c := range []struct {
		kind
		spell func(t *rapid.T, m, n int) string
	}{
		{constraintsKind, func(t *rapid.T, m, n int) string {
			return shuffled(t, "  ", "mem="+spellSize(t, m), "cores=2", "zones="+shuffled(t, ",", "a", fmt.Sprint("z", n)))
		}},
		{storageKind, func(t *rapid.T, m, n int) string { return shuffled(t, ", ", "ebs", spellSize(t, m), strconv.Itoa(n)) }},
		{portsKind, func(t *rapid.T, m, n int) string {
			return shuffled(t, ", ", fmt.Sprint(m, either(t, "", "/TCP")), fmt.Sprintf("%d-9000/udp", n), "icmp")
		}},
		{channelKind, func(t *rapid.T, m, n int) string { return fmt.Sprintf("%d.%d%s", m, n, either(t, "", "/stable")) }},
		{baseKind, func(t *rapid.T, m, n int) string {
			return fmt.Sprintf("ubuntu@%d.%d%s", m, n, either(t, "", "/stable"))
		}},
		{sshAddressKind, func(t *rapid.T, m, n int) string {
			ip := netip.MustParseAddr(fmt.Sprintf("2001:db8::%x", n))
			return fmt.Sprintf("u%d@%s", m, either(t, ip.String(), "["+strings.ToUpper(ip.StringExpanded())+"]:22"))
		}},
		{offerURLKind, func(t *rapid.T, m, n int) string { return fmt.Sprintf("%sadmin/m%d.o%d", either(t, "", "east:"), m, n) }},
		{sshKeyKind, func(t *rapid.T, m, n int) string {
			return fmt.Sprintf("%s %su%d@h%d%s", key, either(t, "", " Juju:"), m, n, either(t, "", "\n"))
		}},
		{placementKind, func(t *rapid.T, m, n int) string { return shuffled(t, ", ", strconv.Itoa(m), fmt.Sprint("lxd:", n)) }},
	} {
		t.Run(c.name, rapid.MakeCheck(func(t *rapid.T) {
			number := rapid.IntRange(1, 4000)
			m, n, step := number.Draw(t, "m"), number.Draw(t, "n"), number.Draw(t, "step")
			text := c.spell(t, m, n)
			if respelled := c.spell(t, m, n); !c.equal(text, respelled) {
				t.Fatalf("%q differs from %q", text, respelled)
			}
			for _, changed := range []string{c.spell(t, m+step, n), c.spell(t, m, n+step)} {
				if c.equal(text, changed) {
					t.Fatalf("%q equals %q", text, changed)
				}
			}
		}))
	}
}

func either(t *rapid.T, a, b string) string {
	return rapid.SampledFrom([]string{a, b}).Draw(t, "spelling")
}

func TestMachineConstraintsAcceptJujusMerge(t *testing.T) {
	validator := constraints.NewValidator()
	validator.RegisterConflicts([]string{constraints.InstanceType}, []string{constraints.Mem})
	texts := rapid.StringMatching(`(arch=(amd64|arm64) )?(cores=[0-3] )?(mem=[0-3]G |instance-type=[ab] )?(zones=[ab],[bc])?`)
	rapid.Check(t, func(t *rapid.T) {
		wanted, model := texts.Draw(t, "wanted"), texts.Draw(t, "model")
		merged, err := validator.Merge(constraints.MustParse(model), constraints.MustParse(wanted))
		if err != nil {
			t.Fatal(err)
		}
		if !canon.MachineConstraintsSatisfied(wanted, merged.String(), model) {
			t.Fatalf("%q is not satisfied by %q", wanted, merged)
		}
		if canon.MachineConstraintsSatisfied(wanted+" root-disk=1G", merged.String(), model) {
			t.Fatalf("a root disk is satisfied by %q", merged)
		}
	})
}

func TestNumbersSurviveFormatting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Float64().Draw(t, "float")
		if text := canon.FormatValue(number); !canon.OptionEqual("float", text, strconv.FormatFloat(number, 'e', -1, 64)) {
			t.Fatalf("%v is spelled %q", number, text)
		}
		whole := rapid.Int64Range(-1<<53, 1<<53).Draw(t, "int")
		if text := canon.FormatValue(float64(whole)); text != strconv.FormatInt(whole, 10) {
			t.Fatalf("%d is spelled %q", whole, text)
		}
		mib := rapid.Uint64Range(1, 1<<53).Draw(t, "size")
		if parsed, err := canon.ParseStorage(canon.Size(mib)); parsed.SizeMiB != mib || err != nil {
			t.Fatalf("%d MiB reads back as %v, %v", mib, parsed, err)
		}
	})
}

func TestModelConfigEqualsItsFormattedValue(t *testing.T) {
	keys := rapid.SampledFrom([]string{"development", "resource-tags", "logging-config", "max-action-results-size", "ssh-allow", "other"})
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a1 =:;,{}\[\]&*<>-]{0,8}`))
	values := rapid.OneOf(text.AsAny(), rapid.Bool().AsAny(), rapid.Float64().AsAny(),
		rapid.SliceOf(text.AsAny()).AsAny(), rapid.MapOf(text, text.AsAny()).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		key, value := keys.Draw(t, "key"), values.Draw(t, "value")
		if !canon.ModelConfigEqual(key, canon.FormatValue(value), value) {
			t.Fatalf("%s: %#v differs from its own spelling", key, value)
		}
		written := text.Draw(t, "written")
		if canon.ModelConfigEqual(key, written, value) && canon.ModelConfigEqual(key, written, "another value") {
			t.Fatalf("%s: %q equals two different values", key, written)
		}
	})
}

func TestBindingsEqualMeansTheSameInEveryModel(t *testing.T) {
	endpoints, spaces := []string{"", "db", "web"}, []string{"x", "y"}
	bindings := rapid.MapOf(rapid.SampledFrom(endpoints), rapid.SampledFrom(spaces))
	rapid.Check(t, func(t *rapid.T) {
		a, b := canon.Bindings(bindings.Draw(t, "a")), canon.Bindings(bindings.Draw(t, "b"))
		want := true
		for _, modelDefault := range spaces {
			deployed := canon.Bindings{}
			for _, endpoint := range endpoints {
				deployed[endpoint] = a.Effective(endpoint, modelDefault)
			}
			want = want && canon.BindingsSatisfied(b, deployed, modelDefault)
		}
		if canon.BindingsEqual(a, b) != want {
			t.Fatalf("equality of %v and %v should be %t", a, b, want)
		}
	})
}
