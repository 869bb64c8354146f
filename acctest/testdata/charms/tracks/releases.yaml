default-track: "2"
revisions:
  1: {}
  2:
    metadata:
      requires:
        db: {interface: metrics}
releases:
  - {channel: latest/stable, revision: 1}
  - {channel: 2/stable, revision: 2}
