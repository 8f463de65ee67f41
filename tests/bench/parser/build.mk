BENCH_PARSER := $(BUILD)/bench-parser
bench_parser_objects = $(call objects,native,$(patsubst %,tests/bench/parser/%.c,$1))
BENCH_PARSER_OWN := $(call bench_parser_objects,main parsers race recipe workloads worst_case)
$(BENCH_PARSER_OWN): INCLUDES := $(PEER_INCLUDES)
$(BENCH_PARSER_OWN): $(LLHTTP_HEADER) $(PICOHTTPPARSER_HEADER)

# One program for each way to link the parser.
BENCH_PARSER_RACES := $(addprefix $(BENCH_PARSER)/,static shared amalgamation)
$(BENCH_PARSER_RACES): $(call bench_parser_objects,main workloads)
$(BENCH_PARSER)/worst-case: $(call bench_parser_objects,worst_case recipe)
$(BENCH_PARSER)/static $(BENCH_PARSER)/worst-case: $(BUILD)/libhardframe.a
$(BENCH_PARSER)/amalgamation: $(BENCH_PARSER)/amalgamation.o
$(BENCH_PARSER)/shared: $(BENCH_PARSER)/libhardframe.so.$(ABI)
$(BENCH_PARSER)/shared: LIBRARIES = $(BENCH_PARSER)/libhardframe.so.$(ABI) $(BESIDE)
$(BENCH_PARSER_RACES) $(BENCH_PARSER)/worst-case: $(call bench_parser_objects,parsers race) \
		$(call llhttp_objects,native) $(call picohttpparser_objects,native)
	$(call link,native,$(LIBRARIES))

$(BENCH_PARSER)/libhardframe.so.$(ABI): $(SHARED_PARSER)
	@mkdir -p $(@D)
	$(Q)cp $< $@

# As a user would compile it: with none of this project's flags.
$(BENCH_PARSER)/amalgamation.o: $(wildcard parser/*.[ch])
	$(Q)$(MAKE) amalgamation
	@mkdir -p $(@D)
	$(Q)$(CC) -O2 -c $(BUILD)/amalgamation/hardframe.c -o $@

BENCH_PARSER_PACKAGES := $(BUILD_PACKAGES) $(PEER_PACKAGES)
.PHONY: bench-parser bench-parser-programs bench-parser-rows
bench-parser bench-parser-rows: export HEADS := $(HEADS)
bench-parser bench-parser-rows: export REQUESTS := $(REQUESTS)
bench-parser: ## Time the parser beside llhttp and picohttpparser [HEADS=FILE] [REQUESTS=FILE]
	$(call with_packages,$(BENCH_PARSER_PACKAGES),$(BENCH_PARSER)/static)
	@$(BENCH_PARSER)/static "$$HEADS" "$$REQUESTS" >$(BENCH_PARSER)/rows
	@tests/bench/table --ratios $(BENCH_PARSER)/rows

bench-parser-programs: $(BENCH_PARSER_RACES) $(BENCH_PARSER)/worst-case

bench-parser-rows:
	$(call with_packages,$(BENCH_PARSER_PACKAGES) $(CLANG),bench-parser-programs)
	+@$(MAKE) -j$(CORES) BUILD=$(BUILD)/clang CC=$(CLANG) LLHTTP_DIR=$(LLHTTP_DIR) \
		PICOHTTPPARSER_DIR=$(PICOHTTPPARSER_DIR) bench-parser-programs
	@mkdir -p $(BUILD)/bench
	@tests/bench/parser/rows $(BENCH_PARSER) $(BUILD)/clang/bench-parser >$(BUILD)/bench/parser.rows

# No Arm machine is at hand, so NEON is counted and not timed.
$(call add_flavor,arm-bench,$$(CLANG) --target=aarch64-linux-gnu -O3)
$(call peer_flavor,arm-bench)
BENCH_NEON_OWN := $(call objects,arm-bench,$(patsubst %,tests/bench/parser/%.c,once parsers workloads))
$(BENCH_NEON_OWN): INCLUDES := $(PEER_INCLUDES)
$(BENCH_NEON_OWN): $(LLHTTP_HEADER) $(PICOHTTPPARSER_HEADER)
$(BENCH_PARSER)/neon: $(BENCH_NEON_OWN) $(call objects,aarch64,$(PARSER_SOURCES)) \
		$(call llhttp_objects,arm-bench) $(call picohttpparser_objects,arm-bench)
	$(call link,arm-bench,$(CROSS_LINK))

.PHONY: bench-neon
bench-neon: ## Count the NEON kernel's instructions beside its peers', under qemu: HEADS=FILE REQUESTS=FILE
	$(if $(and $(HEADS),$(REQUESTS)),,$(error bench-neon needs HEADS=FILE and REQUESTS=FILE))
	$(call with_packages,$(BENCH_PARSER_PACKAGES) $(PORTABILITY_PACKAGES),$(BENCH_PARSER)/neon)
	@tests/bench/parser/count-instructions $(BENCH_PARSER)/neon responses '$(HEADS)' >$(BENCH_PARSER)/neon.rows
	@tests/bench/parser/count-instructions $(BENCH_PARSER)/neon requests '$(REQUESTS)' >>$(BENCH_PARSER)/neon.rows
	@tests/bench/table --ratios $(BENCH_PARSER)/neon.rows
