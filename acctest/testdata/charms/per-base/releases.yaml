revisions:
  1: {bases: [ubuntu@22.04]}
  2: {bases: [ubuntu@24.04]}
releases:
  - {channel: latest/stable, revision: 1}
  - {channel: latest/stable, revision: 2}
