package juju

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// attributes is the schema of a resource or a block.
type attributes = map[string]*schema.Schema

// A trait is one property of an attribute.
type trait func(*schema.Schema)

func required(s *schema.Schema)  { s.Required = true }
func optional(s *schema.Schema)  { s.Optional = true }
func computed(s *schema.Schema)  { s.Computed = true }
func sensitive(s *schema.Schema) { s.Sensitive = true }

// replaces makes any change to a top-level attribute replace the object.
func replaces(s *schema.Schema) {
	s.ForceNew = true
	s.Description += " A change replaces the resource."
}

func defaultTo(value bool) trait { return func(s *schema.Schema) { s.Default = value } }

func exactly(n int) trait {
	return func(s *schema.Schema) { s.Required, s.MinItems, s.MaxItems = true, n, n }
}

func atMostOne(s *schema.Schema) { s.Optional, s.MaxItems = true, 1 }

func attribute(s *schema.Schema, description string, traits []trait) *schema.Schema {
	s.Description = description
	for _, apply := range traits {
		apply(s)
	}
	return s
}

func text(description string, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeString}, description, traits)
}

func boolean(description string, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeBool}, description, traits)
}

func number(description string, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeInt}, description, traits)
}

func textMap(description string, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}}, description, traits)
}

func textSet(description string, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeSet, Elem: &schema.Schema{Type: schema.TypeString}}, description, traits)
}

func textList(description string, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeList, Elem: &schema.Schema{Type: schema.TypeString}}, description, traits)
}

// blockList is a list of blocks, or of objects if it is only computed.
func blockList(description string, nested attributes, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeList, Elem: &schema.Resource{Schema: nested}}, description, traits)
}

// blockSet is blockList without an order.
func blockSet(description string, nested attributes, traits ...trait) *schema.Schema {
	return attribute(&schema.Schema{Type: schema.TypeSet, Elem: &schema.Resource{Schema: nested}}, description, traits)
}

// checkedBy validates a value of type T, or each element of a set or a list.
func checkedBy[T string | int](check func(T) error) trait {
	return func(s *schema.Schema) {
		if element, ok := s.Elem.(*schema.Schema); ok {
			s = element
		}
		s.ValidateDiagFunc = func(value any, path cty.Path) diag.Diagnostics {
			typed, ok := value.(T)
			if !ok {
				return nil // the SDK reports a wrong type
			}
			if err := check(typed); err != nil {
				return diag.Diagnostics{{Severity: diag.Error, Summary: invalidSummary(pathText(path)), Detail: sentence(err), AttributePath: path}}
			}
			return nil
		}
	}
}

func pathText(path cty.Path) string {
	var names []string
	for _, step := range path {
		if name, ok := step.(cty.GetAttrStep); ok {
			names = append(names, name.Name)
		}
	}
	return strings.Join(names, ".")
}

// parsedBy accepts the text that parse accepts.
func parsedBy[T any](parse func(string) (T, error)) trait {
	return checkedBy(func(value string) error {
		_, err := parse(value)
		return err
	})
}

func oneOf(choices ...string) trait {
	return checkedBy(func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	})
}

var notEmpty = checkedBy(func(value string) error {
	if value == "" {
		return errors.New("it must not be empty")
	}
	return nil
})

var notNegative = checkedBy(func(n int) error {
	if n < 0 {
		return fmt.Errorf("%d is below zero", n)
	}
	return nil
})

// canonical stores a top-level string in its canonical form, and plans no
// change while the stored value satisfies the written one.
func canonical(form func(string) (string, error), satisfied func(written, stored string) bool) trait {
	return func(s *schema.Schema) {
		parsedBy(form)(s)
		s.StateFunc = func(value any) string {
			written, _ := value.(string)
			if respelled, err := form(written); err == nil {
				return respelled
			}
			return written
		}
		s.DiffSuppressFunc = func(key, stored, written string, d *schema.ResourceData) bool {
			config := d.GetRawConfig()
			return d.Id() != "" && !config.IsNull() && config.GetAttr(key).IsKnown() && satisfied(written, stored)
		}
	}
}
