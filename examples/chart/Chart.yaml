apiVersion: v2
name: greeter
version: 0.1.0
description: The smallest add-on that the examples can check.
