#!/bin/sh
# Renders the registry's pages from the provider's schemas and examples/.
#
#   pages.sh write   replaces the generated pages in docs/
#   pages.sh check   fails if they are stale, or if an example is missing or invalid
#
# The Makefile sets TERRAFORM, TFPLUGINDOCS and PROVIDER_BIN.
set -eu
cd "$(dirname "$0")/../.."

generated='index.md resources data-sources'
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

die() { printf '%s\n' "$*" >&2; exit 1; }

# quietly shows a command's output only if it fails.
quietly() {
	"$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; return 1; }
}

# terraform runs in the scratch folder, with none of the user's settings.
terraform() {
	(cd "$work/plan" && env -i PATH="$PATH" HOME="$work" CHECKPOINT_DISABLE=1 TF_CLI_ARGS=-no-color "$TERRAFORM" "$@")
}

require_provider() {
	printf 'terraform {\n  required_providers {\n    juju = { source = "juju/juju" }\n  }\n}\n' >"$1/required_providers.tf"
}

# add_examples makes each example a module, so that one command validates them all.
add_examples() {
	cp -R examples "$work/plan/"
	echo 'variable "unknown" {}'
	find examples -name '*.tf' ! -path '*/modules/*' ! -path '*/.terraform/*' | sed 's|/[^/]*$||' | sort -u |
		while read -r example; do
			grep -q required_providers "$example"/*.tf || require_provider "$work/plan/$example"
			printf 'module "%s" {\n  source = "./%s"\n' "$(echo "$example" | tr / -)" "$example"
			sed -n 's/^variable "\([^"]*\)".*/  \1 = var.unknown/p' "$example"/*.tf
			echo '}'
		done
}

initialise() {
	require_provider "$work/plan"
	quietly "$PROVIDER_BIN" install -dir "$work/mirror"
	quietly terraform init -backend=false -plugin-dir="$work/mirror"
}

# tfplugindocs empties docs/guides, so it renders elsewhere. It knows the provider only by its short name.
render() {
	terraform providers schema -json >"$work/terraform.json"
	sed 's|"[^"/]*/juju/juju":|"juju":|' "$work/terraform.json" >"$work/schema.json"
	mkdir "$work/provider"
	cp -R examples acctest/docs/templates "$work/provider/"
	quietly "$TFPLUGINDOCS" generate --provider-dir "$work/provider" --provider-name juju \
		--rendered-provider-name Juju --providers-schema "$work/schema.json"
}

check_pages() {
	for pages in $generated; do
		diff -ru "docs/$pages" "$work/provider/docs/$pages" >&2 || die 'The pages in docs/ are stale: run "make docs".'
	done
	quietly "$TFPLUGINDOCS" validate --provider-name juju --providers-schema "$work/schema.json"
}

check_examples() {
	missing=$(cd "$work/provider/docs" && grep -L '^## Example Usage' resources/* data-sources/*) || true
	[ -z "$missing" ] || die "These pages have no example under examples/:" "$missing"
	quietly terraform validate
	quietly terraform fmt -check -diff -recursive examples
}

mkdir "$work/plan"
case ${1-} in
write)
	initialise
	render
	for pages in $generated; do
		rm -rf "docs/$pages"
		cp -R "$work/provider/docs/$pages" docs/
	done
	;;
check)
	add_examples >"$work/plan/main.tf"
	initialise
	render
	check_examples
	check_pages
	echo 'The pages are current and the examples are valid.'
	;;
*) die 'usage: pages.sh write|check' ;;
esac
