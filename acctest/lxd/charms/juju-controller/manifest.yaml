bases:
  - {name: ubuntu, channel: "22.04", architectures: [amd64]}
