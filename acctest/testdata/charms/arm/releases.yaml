revisions:
  1: {architectures: [arm64]}
  2: {architectures: [arm64]}
releases:
  - {channel: latest/stable, revision: 1}
  - {channel: latest/edge, revision: 2}
