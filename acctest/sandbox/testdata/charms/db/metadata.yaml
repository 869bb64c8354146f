name: db
summary: Holds storage.
description: Holds storage.
provides:
  db: {interface: sql}
storage:
  data: {type: filesystem}
