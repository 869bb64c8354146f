name: Terraform

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba

      - name: Install MongoDB, the provider and the sandbox
        env:
          GH_TOKEN: ${{ github.token }}
          # OWNER/NAME of the repository that you take the provider's releases from.
          RELEASES: ${{ vars.JUJU_PROVIDER_REPOSITORY }}
        working-directory: ${{ runner.temp }}
        run: |
          bin/micromamba create --yes --prefix "$PWD/mongodb" --channel conda-forge mongodb=5.0.3
          gh release download --repo "${RELEASES:?set the variable JUJU_PROVIDER_REPOSITORY}" --pattern '*_linux_amd64.zip'
          unzip -d bin '*_linux_amd64.zip'
          echo "MONGOD=$PWD/mongodb/bin/mongod" >>"$GITHUB_ENV"
          echo "$PWD/bin" >>"$GITHUB_PATH"

      - name: Test the module
        run: |
          juju-sandbox -default-cloud microk8s \
            -charms . -charms terraform/tests/charms \
            -action-results terraform/tests/action-results.yaml \
            -- terraform -chdir=terraform test
