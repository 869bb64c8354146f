revisions:
  1: {bases: [ubuntu@24.04, ubuntu@22.04], architectures: [arm64]}
  2: {bases: [ubuntu@24.04, ubuntu@22.04], architectures: [arm64]}
releases:
  - {channel: latest/stable, revision: 1}
  - {channel: latest/edge, revision: 2}
