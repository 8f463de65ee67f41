# The scoreboard, and the fuzz target `own` for the parser that ADAPTER= names: see
# docs/other-parsers.md.

SCOREBOARD_OBJECTS := $(call objects,asan,fuzz/scoreboard/scoreboard.c $(FUZZ_SOURCES) \
	$(SPEC_SOURCES) $(PARSER_SOURCES))

$(FUZZ)/scoreboard: $(SCOREBOARD_OBJECTS) $(call llhttp_objects,asan) $(call objects,asan, \
		fuzz/scoreboard/shipped_lineup.c fuzz/adapters/llhttp.c fuzz/adapters/http_parser.c)
	$(call link,asan,$(http_parser.libraries))

# Someone else's files are compiled by the command that links them, every time: they escape our
# warnings and dialect, and their headers and flags need no tracking.
OWN_ARGUMENTS = -I. $(ADAPTER) $(ADAPTER_FLAGS)

$(FUZZ)/own-scoreboard: $(SCOREBOARD_OBJECTS) $(call objects,asan,fuzz/scoreboard/own_lineup.c) FORCE
	$(call link,asan,$(OWN_ARGUMENTS))

ifdef ADAPTER
scope.all := FUZZ_COMPARE_ALL
scope.framing := FUZZ_COMPARE_FRAMING
own_scope = $(or $(scope.$(COMPARE)),$(error COMPARE must be all or framing))

FUZZ_TARGETS += own
TARGET ?= own
own.source :=
# Whole, as the archive would be searched before the adapter has asked for anything.
own.harness := $(FUZZ_SOURCES) $(SPEC_SOURCES) $(DIFF_JUDGE)
own.objects := FORCE
own.libraries := fuzz/scoreboard/own_target.c -idirafter parser \
	$(if $(COMPARE),-DFUZZ_OWN_SCOPE=$(own_scope)) \
	$(if $(BASELINE),-DFUZZ_OWN_BASELINE='"$(abspath $(BASELINE))"') $(OWN_ARGUMENTS)
endif

SCOREBOARD := $(FUZZ)/$(if $(ADAPTER),own-)scoreboard
SCOREBOARD_PACKAGES := $(if $(ADAPTER),,$(PEER_PACKAGES) $(http_parser.packages))

.PHONY: scoreboard scoreboard-build

scoreboard: ## Run our cases on other parsers: [ADAPTER=my.c] [ADAPTER_FLAGS=] [LIST=1]
	$(call with_packages,$(BUILD_PACKAGES) $(SCOREBOARD_PACKAGES),scoreboard-build)
	$(Q)$(SCOREBOARD) spec/cases $(if $(LIST),--list)

scoreboard-build: $(SCOREBOARD)
	@:
