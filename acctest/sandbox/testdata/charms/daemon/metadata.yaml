name: daemon
summary: Runs on every node.
description: Runs on every node.
series: [kubernetes]
deployment: {type: daemon}
