BENCH_PARSER_OBJECTS := $(call objects,native,$(addprefix tests/bench/parser/, \
	bench_parser.c parsers.c race.c workloads.c))
$(BENCH_PARSER_OBJECTS): INCLUDES := $(PEER_INCLUDES)
$(BENCH_PARSER_OBJECTS): $(LLHTTP_HEADER) $(PICOHTTPPARSER_HEADER)

$(BUILD)/bench-parser: $(BENCH_PARSER_OBJECTS) $(call llhttp_objects,native) \
		$(BUILD)/native/peers/picohttpparser.o $(BUILD)/libhardframe.a
	$(call link,native)

.PHONY: bench-parser
bench-parser: ## Time the parser beside llhttp and picohttpparser [HEADS=FILE]
	$(call with_packages,$(BUILD_PACKAGES) $(PEER_PACKAGES),$(BUILD)/bench-parser)
	@$(BUILD)/bench-parser $(if $(HEADS),'$(HEADS)')
