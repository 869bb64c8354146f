# The files that the Terraform registry expects of a release, and the sandbox.
# "make dist" builds them, and the release workflow publishes them.
version: 2
project_name: terraform-provider-juju

builds:
  - id: provider
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: &ldflags ["-s -w -X terraform-provider-juju/juju/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    hooks:
      pre:
        - cmd: acctest/licences.sh . .build/licences/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES.txt
          env: ["GOOS={{ .Os }}", "GOARCH={{ .Arch }}", CGO_ENABLED=0]

  # Juju's server needs cgo, so the sandbox is built only where that needs no cross-compiler.
  - id: sandbox
    skip: '{{ or (ne .Runtime.Goos "linux") (ne .Runtime.Goarch "amd64") }}'
    main: ./acctest/sandbox
    binary: juju-sandbox
    env: [CGO_ENABLED=1]
    flags: [-trimpath]
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64]
    hooks:
      pre:
        - cmd: acctest/licences.sh ./acctest/sandbox .build/licences/sandbox/THIRD_PARTY_LICENSES.txt
          env: [CGO_ENABLED=1]

archives:
  - id: provider
    ids: [provider]
    formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - LICENSE
      - README.md
      - src: .build/licences/{{ .Os }}_{{ .Arch }}/THIRD_PARTY_LICENSES.txt
        strip_parent: true

  # Users unpack both zips into one folder, so no two files have the same name.
  - id: sandbox
    ids: [sandbox]
    formats: [zip]
    name_template: "juju-sandbox_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - { src: LICENSE, dst: juju-sandbox-docs/LICENSE }
      - { src: .build/licences/sandbox/THIRD_PARTY_LICENSES.txt, dst: juju-sandbox-docs/THIRD_PARTY_LICENSES.txt }
      - { src: docs/guides/sandbox.md, dst: juju-sandbox-docs/sandbox.md }
      - { src: docs/guides/testing-modules.md, dst: juju-sandbox-docs/testing-modules.md }

# The registry reads this file as the list of the provider's own archives.
checksum:
  ids: [provider]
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
