# hardframe-diff, and the adapters that it runs as child processes: see docs/other-parsers.md.

DIFF := $(BUILD)/hardframe-diff
DIFF_JUDGE := $(addprefix fuzz/diff/,judge.c rfc_framing.c baseline.c) $(FUZZ)/causes.c
DIFF_CORE := $(DIFF_JUDGE) $(addprefix fuzz/diff/,protocol.c child.c inputs.c) $(MUTATOR_CORE) \
	$(FUZZ_SOURCES) $(SPEC_SOURCES) $(PARSER_SOURCES)
DIFF_SOURCES := $(addprefix fuzz/diff/,main.c search.c reports.c) $(DIFF_CORE)

$(FUZZ)/causes.c: fuzz/diff/causes.awk spec/choices.md
	@mkdir -p $(@D)
	$(call say,generate)
	$(Q)awk -f $^ >$@

DIFF_CASES := -DDIFF_CASES='"$(CURDIR)/spec/cases"'
$(BUILD)/%/fuzz/diff/inputs.o: INCLUDES += $(DIFF_CASES)
LINT_INCLUDES += $(DIFF_CASES)

$(DIFF): $(call objects,release,$(DIFF_SOURCES))
	$(call link,release)

SERVE_OBJECTS := $(call objects,asan,fuzz/diff/serve.c fuzz/diff/protocol.c $(FUZZ_SOURCES) \
	$(SPEC_SOURCES) $(PARSER_SOURCES))

$(BUILD)/adapter: $(SERVE_OBJECTS) $(call objects,asan,fuzz/scoreboard/own_lineup.c) FORCE
	$(call link,asan,$(OWN_ARGUMENTS))

.PHONY: diff diff-build

diff: ## Build hardframe-diff, and build/adapter from a C adapter: [ADAPTER=my.c] [ADAPTER_FLAGS=]
	$(call with_packages,$(BUILD_PACKAGES),diff-build)

diff-build: $(DIFF) $(if $(ADAPTER),$(BUILD)/adapter)
	@:

# ---- The five peers ----

PEER_ADAPTERS := $(BUILD)/adapters
HTTPCORE_JAR := /usr/share/java/httpcore5.jar

$(PEER_ADAPTERS)/c: $(SERVE_OBJECTS) $(call llhttp_objects,asan) $(call objects,asan, \
		fuzz/scoreboard/shipped_lineup.c fuzz/adapters/llhttp.c fuzz/adapters/http_parser.c)
	$(call link,asan,$(http_parser.libraries))

$(PEER_ADAPTERS)/go: fuzz/adapters/net_http.go
	$(call say,compile)
	$(Q)GOCACHE=$(abspath $(BUILD))/go-cache CGO_ENABLED=0 go build -o $@ $<

$(PEER_ADAPTERS)/HttpComponents.class: fuzz/adapters/HttpComponents.java
	$(call say,compile)
	$(Q)javac -cp $(HTTPCORE_JAR) -d $(@D) $<

$(FUZZ)/reread: $(call objects,release,fuzz/diff/reread.c fuzz/diff/excuses.c $(DIFF_CORE) \
		$(filter fuzz/proxy/%,$(rewrite.harness)))
	$(call link,release)

PEER_NAMES := llhttp http-parser go h11 httpcore
llhttp.command := $(PEER_ADAPTERS)/c llhttp
http-parser.command := $(PEER_ADAPTERS)/c http-parser
go.command := $(PEER_ADAPTERS)/go
h11.command := fuzz/adapters/python_h11.py
httpcore.command := java -XX:+UseSerialGC -cp $(HTTPCORE_JAR):$(PEER_ADAPTERS) HttpComponents

.PHONY: diff-peers diff-peers-build

diff-peers: ## Install Go, h11 and HttpComponents, and compare five parsers with ours: [MESSAGES=]
	$(call with_packages,$(BUILD_PACKAGES) $(PEER_PACKAGES) $(http_parser.packages) golang-go \
		python3-h11 default-jdk-headless libhttpcore5-java,diff-peers-build)
	$(Q)$(foreach name,$(PEER_NAMES),$(DIFF) --baseline fuzz/baselines/$(name).txt \
		--json $(PEER_ADAPTERS)/$(name).json $($(name).command) &&) true
	$(Q)$(FUZZ)/reread $(or $(MESSAGES),100000) $(foreach name,$(PEER_NAMES),'$($(name).command)')

diff-peers-build: $(DIFF) $(FUZZ)/reread $(addprefix $(PEER_ADAPTERS)/,c go HttpComponents.class)
	@:
