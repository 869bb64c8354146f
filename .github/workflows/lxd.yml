name: Real controllers

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  testacc-lxd:
    name: LXD, Juju ${{ matrix.juju }}
    strategy:
      fail-fast: false
      matrix:
        juju: ["2.9", "3.6", "4"]
    # Juju is built here and runs on Debian 12, so the C library must be no newer than Debian's.
    runs-on: ubuntu-22.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: sudo apt-get update && sudo apt-get install --yes debootstrap debian-archive-keyring
      - run: sudo env "PATH=$PATH" GOFLAGS=-buildvcs=false make testacc-lxd JUJU=${{ matrix.juju }}

  kubernetes:
    name: Kubernetes, ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        target: [testacc-k8s, demo-real]
    runs-on: ubuntu-22.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: sudo apt-get update && sudo apt-get install --yes debootstrap debian-archive-keyring
      - run: sudo modprobe br_netfilter
      - run: sudo env "PATH=$PATH" GOFLAGS=-buildvcs=false make ${{ matrix.target }}
