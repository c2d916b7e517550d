# `make archive` builds for this machine's own system and processor. SQLite needs cgo, so each platform is built on that platform.
version: 2
project_name: switchboard

builds:
  - &native
    main: ./cmd/switchboard
    env: [CGO_ENABLED=1]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "linux_amd64" }}'
  - <<: *native
    id: linux_arm64
    targets: [linux_arm64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "linux_arm64" }}'
  - <<: *native
    id: darwin_amd64
    targets: [darwin_amd64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "darwin_amd64" }}'
  - <<: *native
    id: darwin_arm64
    targets: [darwin_arm64]
    skip: '{{ ne (print .Runtime.Goos "_" .Runtime.Goarch) "darwin_arm64" }}'

archives:
  - formats: [tar.gz]
    name_template: "switchboard_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README.md, docs, openapi/openapi.yaml]

checksum:
  name_template: "switchboard_{{ .Version }}_{{ .Runtime.Goos }}_{{ .Runtime.Goarch }}.sha256"

changelog:
  disable: true
