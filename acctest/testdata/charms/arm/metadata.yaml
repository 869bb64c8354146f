name: arm
summary: A machine charm that is built only for arm64
description: A charm for tests. It runs no workload.
