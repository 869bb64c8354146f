package canon

import (
	"slices"
	"testing"
)

func TestConstraintsParts(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{ConstraintsBeyond("arch=amd64 mem=4G cores=2", "mem=4096M cores=1"), "arch=amd64 cores=2"},
		{ConstraintsBeyond("mem= tags=b,a", ""), "mem= tags=a,b"},
		{ConstraintsBeyond(`instance-type=a\ b mem=1G`, "mem=1G"), `instance-type=a\ b`},
		{ConstraintsBeyond("mem=1G", "mem=1G"), ""},
		{ConstraintsWithSpaces("spaces=b,^c", []string{"a", "b"}), "spaces=^c,a,b"},
		{ConstraintsWithSpaces("cores=1", nil), "cores=1"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
	if got := ConstraintsRemoved("cores=2 mem=1G tags=a zones=b", "mem=2G tags=", "cpu-power", "mem", "tags", "zones"); !slices.Equal(got, []string{"tags", "zones"}) {
		t.Errorf("got the removed keys %q", got)
	}
	if got := ConstraintsSpaces("spaces=b,^a"); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got the spaces %q", got)
	}
}
