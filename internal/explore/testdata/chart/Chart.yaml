apiVersion: v2
name: buoy
version: 1.0.0
description: Has defects that only a setting shows, beside lookalikes. `fixed` mends those in the templates.
