package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// CanonicalForm returns a StateFunc that stores a string in its canonical form. Text that does not parse is validation's to report.
func CanonicalForm(form func(string) (string, error)) schema.SchemaStateFunc {
	return func(value any) string {
		configured, _ := value.(string)
		if canonical, err := form(configured); err == nil {
			return canonical
		}
		return configured
	}
}

// SuppressEquivalent returns a DiffSuppressFunc for a top-level string, which plans no change while the stored value satisfies
// the configured one. It suppresses nothing in a create or for an unknown value, for both of which the SDK passes "".
func SuppressEquivalent(satisfied func(configured, stored string) bool) schema.SchemaDiffSuppressFunc {
	return func(key, stored, configured string, d *schema.ResourceData) bool {
		config := d.GetRawConfig()
		return d.Id() != "" && !config.IsNull() && config.GetAttr(key).IsKnown() && satisfied(configured, stored)
	}
}

// ValidateWith turns a check of one value into a ValidateDiagFunc. The SDK does not call it for an unknown value.
func ValidateWith[T string | int](check func(T) error) schema.SchemaValidateDiagFunc {
	return func(value any, path cty.Path) diag.Diagnostics {
		typed, ok := value.(T)
		if !ok {
			return nil // the SDK reports a wrong type
		}
		err := check(typed)
		if err == nil {
			return nil
		}
		var names []string
		for _, step := range path {
			if attribute, ok := step.(cty.GetAttrStep); ok {
				names = append(names, attribute.Name)
			}
		}
		summary := invalidValueSummary(strings.Join(names, "."))
		return diag.Diagnostics{{Severity: diag.Error, Summary: summary, Detail: FormatDetail(err), AttributePath: path}}
	}
}

// ValidateParses accepts the text that parse accepts.
func ValidateParses[T any](parse func(string) (T, error)) schema.SchemaValidateDiagFunc {
	return ValidateWith(func(value string) error {
		_, err := parse(value)
		return err
	})
}

// ValidateOneOf accepts only these strings.
func ValidateOneOf(choices ...string) schema.SchemaValidateDiagFunc {
	return ValidateWith(func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	})
}

var ValidateNotEmpty = ValidateWith(func(value string) error {
	if value == "" {
		return errors.New("it must not be empty")
	}
	return nil
})

var ValidateNotNegative = ValidateWith(func(n int) error {
	if n < 0 {
		return fmt.Errorf("%d must not be negative", n)
	}
	return nil
})
