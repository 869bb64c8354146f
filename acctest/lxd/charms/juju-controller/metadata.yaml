name: juju-controller
summary: Stands in for the charm that bootstrap fetches from Charmhub
description: It has the options that bootstrap sets, and no hooks.
