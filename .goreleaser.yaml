version: 2
project_name: seatrial

builds:
  - main: ./cmd/seatrial
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/seatrial/seatrial/internal/cli.stamp=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]

# hack/download-release.sh expects these two names.
archives:
  - name_template: seatrial_v{{ .Version }}_{{ .Os }}_{{ .Arch }}
    files: [LICENSE, README.md]
checksum:
  name_template: checksums.txt

# The base has the client of the engine, whose socket the user mounts.
kos:
  - repositories: [ghcr.io/seatrial/seatrial]
    bare: true
    base_image: docker:28-cli
    platforms: [linux/amd64, linux/arm64]
    tags: ["{{ .Tag }}", "{{ if not .Prerelease }}latest{{ end }}"]

brews:
  - repository: {owner: seatrial, name: homebrew-tap, token: "{{ .Env.HOMEBREW_TAP_TOKEN }}"}
    directory: Formula
    homepage: https://github.com/seatrial/seatrial
    description: Install conformance harness for Kubernetes add-ons
    license: Apache-2.0
    test: system bin/"seatrial", "version"
    skip_upload: auto

release:
  github: {owner: seatrial, name: seatrial}
  prerelease: auto
