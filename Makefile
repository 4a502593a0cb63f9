VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
FUZZTIME ?= 30s
TARGETS  ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

export CGO_ENABLED := 0

RUNTIME := themes/default/assets/echarts
ECHARTS := $(addprefix node_modules/echarts/,LICENSE NOTICE licenses/LICENSE-d3 dist/echarts.min.js)

.PHONY: site binary runtime test docs lint bench fuzz dist clean

site: binary
	@if [ site.toml -nt sample.db ]; then rm -f sample.db sample.db-*; fi # A changed sample is another farm.
	bin/flakeboard build

binary: runtime
	go build -ldflags '-X main.version=$(VERSION)' -o bin/flakeboard ./cmd/flakeboard

# The binary embeds the chart runtime if it is there, and works without it.
runtime:
	@command -v npm >/dev/null && $(MAKE) -s $(RUNTIME)/echarts.min.js || test -f $(RUNTIME)/echarts.min.js || \
		echo 'The chart runtime needs a working npm, so the build goes on without it.' >&2

$(RUNTIME)/echarts.min.js: node_modules/.package-lock.json
	mkdir -p $(RUNTIME)
	cp $(ECHARTS) $(RUNTIME)

node_modules/.package-lock.json: package-lock.json
	npm ci --include=dev --ignore-scripts --no-audit --no-fund --fetch-retries=1 --fetch-timeout=60000
	touch $@

test: runtime
	go test -timeout 30m ./...

# Rewrites the parts of docs/ that come from the code, such as flags and columns.
docs:
	go test ./cmd/flakeboard ./render -run '^TestGenerated' -update

lint:
	go vet ./...
	golangci-lint run

bench: runtime
	go run ./internal/dev/bench

# go test fuzzes one target at a time.
fuzz:
	@set -e; for package in $$(go list ./...); do \
		tests=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$tests" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

dist: $(RUNTIME)/echarts.min.js
	rm -rf dist
	GOFLAGS="$$GOFLAGS -trimpath" go run ./internal/dev/dist -version '$(VERSION)' -output dist $(TARGETS)

# Stores are kept, but for the sample's: a real one may be the only copy of its history.
clean:
	rm -rf bin dist node_modules $(RUNTIME) sample.db sample.db-* sample.db.lock public/* public/.flakeboard-*
