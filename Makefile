GO ?= go
TOOLS := $(CURDIR)/.tools
LINT_VERSION := v2.15.0

.PHONY: build demo test test-clients lint generate docs bench clean

# Static binaries start faster, and run on any Linux.
build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/ ./cmd/...
	@for name in $$(bin/basalt commands); do ln -sf basalt bin/$$name; done

demo: build
	@bin/basalt sandbox --conf examples/cluster -- sh examples/demo.sh

test:
	$(GO) test ./...

# Real programs that drive LSF. CLIENTS names some of them, and CLIENTS_DIR is their conda environment.
test-clients: build
	@PATH="$(if $(CLIENTS_DIR),$(abspath $(CLIENTS_DIR))/bin:)$$PATH" test/clients/run $(CLIENTS)

lint: $(TOOLS)/golangci-lint
	$(GO) vet ./...
	$(TOOLS)/golangci-lint run

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# Needs protoc.
generate:
	$(GO) build -o $(TOOLS)/ github.com/aperturerobotics/protobuf-go-lite/cmd/protoc-gen-go-lite
	protoc -I api --plugin=$(TOOLS)/protoc-gen-go-lite --go-lite_out=api \
		--go-lite_opt=paths=source_relative,features=marshal+unmarshal+size+equal api/*.proto

# The pages under docs/ that come from the code's tables.
docs:
	$(GO) test ./internal/lsf/submit ./internal/lsf/config ./internal/cli -run 'Doc|Page' -update

bench: build
	$(GO) run ./bench -basalt bin/basalt
	$(GO) run ./bench -basalt bin/basalt -commands
	$(GO) run ./bench -scheduler

clean:
	rm -rf bin $(TOOLS)
