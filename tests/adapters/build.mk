$(BUILD)/asan/tests/fuzz/ledger_test: $(call objects,asan,$(http_parser.harness))
$(BUILD)/asan/tests/fuzz/ledger_test: TEST_LIBRARIES += $(http_parser.libraries)

check-adapters/scoreboard: $(FUZZ)/scoreboard

# This test runs make, which must find all that it shares with other tests already built.
check-adapters/own: $(SCOREBOARD_OBJECTS) $(SERVE_OBJECTS) $(BUILD)/asan/libharness.a $(DIFF) \
	$(call objects,asan,fuzz/scoreboard/own_lineup.c fuzz/engines/replay.c $(DIFF_JUDGE))

TEST_PACKAGES += jq libxml2-utils
check-adapters/diff: $(DIFF) $(BUILD)/asan/hardframe-diff $(BUILD)/asan/toy $(BUILD)/toy-child

$(BUILD)/asan/hardframe-diff: $(call objects,asan,$(DIFF_SOURCES))
	$(call link,asan)

$(BUILD)/asan/toy: $(SERVE_OBJECTS) $(call objects,asan,fuzz/scoreboard/own_lineup.c tests/adapters/toy.c)
	$(call link,asan)

$(BUILD)/toy-child: $(call objects,release,tests/adapters/toy_child.c tests/adapters/toy.c \
		fuzz/compare/adapter.c $(SPEC_SOURCES))
	$(call link,release)
