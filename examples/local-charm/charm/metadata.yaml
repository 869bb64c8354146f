name: greeter
summary: Greets on request
description: A small charm that is blocked until it is integrated with another of its kind.
provides:
  guests: {interface: greeting}
requires:
  host: {interface: greeting}
