name: Set up
description: Installs Go and micromamba. The Makefile fetches everything else.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        check-latest: true
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
        micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
    - run: echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      shell: bash
