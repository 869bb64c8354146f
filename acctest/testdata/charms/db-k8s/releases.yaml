default-track: "14"
revisions:
  1:
    bases: [ubuntu@22.04]
  2:
    bases: [ubuntu@22.04]
    resources: {image: 2}
  3:
    bases: [ubuntu@22.04]
    resources: {image: 3}
  4:
    bases: [ubuntu@24.04]
    resources: {image: 4}
# 14/beta is closed. 16/stable holds another revision for each base.
releases:
  - {channel: 14/stable, revision: 1}
  - {channel: 14/edge, revision: 2}
  - {channel: 16/stable, revision: 3}
  - {channel: 16/stable, revision: 4}
