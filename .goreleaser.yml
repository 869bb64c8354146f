# The files that the Terraform registry expects of a release. "make dist" builds
# them, and the release workflow publishes them.
version: 2
project_name: terraform-provider-juju

builds:
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    hooks:
      pre:
        - cmd: acctest/licences.sh .build/licences/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES.txt
          env: ["GOOS={{ .Os }}", "GOARCH={{ .Arch }}"]

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - LICENSE
      - README.md
      - src: .build/licences/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES.txt
        strip_parent: true

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  algorithm: sha256
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# Skipped by the Makefile unless GPG_FINGERPRINT names a key.
signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

release:
  extra_files: *manifest
  prerelease: auto
  header: CHANGELOG.md lists what this release changes.

snapshot:
  version_template: "{{ .Env.DIST_VERSION }}"

changelog:
  disable: true
