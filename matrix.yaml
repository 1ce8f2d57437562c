# yaml-language-server: $schema=schemas/matrix.json
version: 1

addons:
  sample: {use: ./fixtures/sample/addon.yaml}

profiles:
  default:
    addons: [sample]
    kubernetes: ["1.23", "1.34"]
    scenarios: [install, admission-down]
