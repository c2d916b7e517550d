.PHONY: build run test test-all lint generate verify-generated tools

TOOLS := tools/node_modules/.installed tools/conda/.installed

build:
	go build -o bin/switchboard ./cmd/switchboard

run: build
	bin/switchboard serve

test: $(TOOLS)
	go test -race -timeout 15m ./...

test-all: $(TOOLS)
	SWITCHBOARD_LONG_TESTS=1 go test -race -count=1 -timeout 60m ./...

lint: $(TOOLS)
	go vet ./...
	tools/bin/golangci-lint run
	tools/bin/vacuum lint --no-banner --no-style --details --fail-severity warn --ruleset openapi/lint.yaml openapi/openapi.yaml

generate:
	scripts/generate gen

verify-generated:
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && scripts/generate "$$fresh" && diff -r gen "$$fresh"

tools: $(TOOLS)

tools/node_modules/.installed: tools/package-lock.json scripts/install-clis
	scripts/install-clis
	touch $@

tools/conda/.installed: tools/programs.txt scripts/install-programs
	scripts/install-programs
	touch $@
