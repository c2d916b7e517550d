.PHONY: build run test test-sqlite test-postgres test-all test-race bench lint generate console verify-generated verify-modules tools archive

WEB := impl/console/web
WEB_TOOLS := $(WEB)/node_modules/.installed
CLIENTS := tools/clients/node_modules/.installed
TOOLS := tools/node_modules/.installed tools/conda/.installed $(WEB_TOOLS) $(CLIENTS)
IN_WEB := cd $(WEB) && PATH="$(CURDIR)/tools/conda/bin:$(CURDIR)/$(WEB)/node_modules/.bin:$$PATH" && export PATH
# Compiling takes under half the time with less optimising, no debug tables, and without Gin's MessagePack, which is not used.
QUICK := -tags=nomsgpack '-gcflags=all=-l -dwarf=false' '-gcflags=github.com/openai/...=-N -l -dwarf=false'
test lint generate verify-generated: export GOFLAGS := $(QUICK)
test lint generate verify-generated: export CGO_CFLAGS := -Og

build:
	go build -o bin/switchboard ./cmd/switchboard

archive: tools/conda/.installed
	tools/bin/goreleaser release --snapshot --clean

run: build
	bin/switchboard serve

test: $(TOOLS)
	$(MAKE) -j2 test-sqlite test-postgres

# Many tests wait on a lease or a retry, so more packages run at once than there may be cores.
test-sqlite:
	go test -p 4 -vet=off -timeout 20m ./...

test-postgres:
	SWITCHBOARD_TEST_DATABASE=postgres go test -p 1 -vet=off -timeout 15m ./models ./impl/bridge/jobs ./impl/bridge/journal ./impl/ops/retention ./e2e/server

test-all: $(TOOLS)
	SWITCHBOARD_LONG_TESTS=1 SWITCHBOARD_TEST_DATABASE=sqlite GOFLAGS="$(QUICK)" go test -p 4 -vet=off -count=1 -timeout 60m ./...
	SWITCHBOARD_LONG_TESTS=1 SWITCHBOARD_TEST_DATABASE=postgres GOFLAGS="$(QUICK)" go test -p 4 -vet=off -count=1 -timeout 60m ./...
	go test -race -vet=off -count=1 ./models/... ./impl/... ./e2e/server

test-race: $(TOOLS)
	go test -race -vet=off -count=1 -timeout 60m ./...

bench: $(TOOLS)
	go test -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 90m ./e2e/bench

lint: $(TOOLS)
	go vet ./...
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
