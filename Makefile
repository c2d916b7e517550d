.PHONY: build run test test-integration test-race test-all bench lint generate console verify-generated verify-modules tools chromium archive

WEB := impl/console/web
WEB_TOOLS := $(WEB)/node_modules/.installed
CLIENTS := tools/clients/node_modules/.installed
PYTHON_CLIENTS := tools/clients/python/aider/.installed tools/clients/python/others/.installed
TOOLS := tools/node_modules/.installed tools/conda/.installed $(WEB_TOOLS) $(CLIENTS)
IN_WEB := cd $(WEB) && PATH="$(CURDIR)/tools/conda/bin:$(CURDIR)/$(WEB)/node_modules/.bin:$$PATH" && export PATH
# Compiling takes under half the time with less optimising, no debug tables, and without Gin's MessagePack, which is not used.
QUICK := -tags=nomsgpack '-gcflags=all=-l -dwarf=false' '-gcflags=github.com/openai/...=-N -l -dwarf=false'
test test-integration test-race test-all lint generate verify-generated: export GOFLAGS := $(QUICK)
test test-integration test-race test-all lint generate verify-generated: export CGO_CFLAGS := -Og
# The tests that need outside programs are in files with the build tag "integration".
INTEGRATION := -tags=nomsgpack,integration

build:
	go build -o bin/switchboard ./cmd/switchboard

archive: tools/conda/.installed
	tools/bin/goreleaser release --snapshot --clean

run: build
	bin/switchboard serve

# This needs only Go, git and a C compiler. `make lint` runs go vet.
test:
	go test -p 3 -vet=off ./...

test-integration: $(TOOLS) chromium
	SWITCHBOARD_TEST_DATABASE=postgres go test $(INTEGRATION) -p 3 -vet=off -timeout 30m ./...

test-race:
	go test -race -vet=off -timeout 20m ./models/... ./impl/... ./e2e/server

# test-integration has run on PostgreSQL, so the long runs take their turn on SQLite, and those of storage on both.
test-all: test test-race test-integration $(PYTHON_CLIENTS)
	SWITCHBOARD_LONG_TESTS=1 go test $(INTEGRATION) -p 3 -vet=off -timeout 60m ./...
	SWITCHBOARD_LONG_TESTS=1 SWITCHBOARD_TEST_DATABASE=postgres go test $(INTEGRATION) -p 3 -vet=off -timeout 60m \
		./models/... ./impl/bridge/jobs ./e2e/ops ./e2e/contract

chromium:
	scripts/install-chromium

bench: $(TOOLS)
	go test -tags=integration -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 90m ./e2e/bench

lint: $(TOOLS)
	go vet ./...
	go vet $(INTEGRATION) ./...
	tools/bin/golangci-lint run
	tools/bin/vacuum lint --no-banner --no-style --details --fail-severity warn --ignore-array-circle-ref --ignore-polymorph-circle-ref --ruleset openapi/lint.yaml openapi/openapi.yaml
	scripts/check-compatibility
	$(IN_WEB) && tsc && prettier --check --log-level warn . '!src/contract.gen.ts'
	cd tools/clients && PATH="$(CURDIR)/tools/conda/bin:$$PATH" node_modules/.bin/tsc

generate: console
	scripts/generate gen

console: $(WEB_TOOLS)
	$(IN_WEB) && node build.ts src/contract.gen.ts ../dist

verify-generated: $(WEB_TOOLS)
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && scripts/generate "$$fresh/gen" && diff -r gen "$$fresh/gen" && \
		$(IN_WEB) && node build.ts "$$fresh/types.ts" "$$fresh/dist" && diff src/contract.gen.ts "$$fresh/types.ts" && diff -rq ../dist "$$fresh/dist"

verify-modules:
	go mod tidy -diff

tools: $(TOOLS)

tools/node_modules/.installed: tools/package-lock.json scripts/install-clis
	scripts/install-clis
	touch $@

tools/conda/.installed: tools/programs.txt scripts/install-programs
	scripts/install-programs
	touch $@

$(WEB_TOOLS) $(CLIENTS): %/node_modules/.installed: %/package-lock.json | tools/conda/.installed
	cd $* && PATH="$(CURDIR)/tools/conda/bin:$$PATH" npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

$(PYTHON_CLIENTS): %/.installed: %.txt | tools/conda/.installed
	tools/conda/bin/python -m venv --clear $*
	$*/bin/pip install --quiet --no-deps --no-compile --requirement $<
	touch $@
