$(patsubst %.c,$(BUILD)/asan/%,$(wildcard tests/engine/*_test.c)): \
	$(call objects,asan,$(SIMULATED_SOURCES) $(SIM_SOURCES) tests/engine/script.c)
$(BUILD)/asan/tests/engine/%_test: TEST_LIBRARIES += $(CLIENT_CORE_LIBRARIES)

check-engine/layers: $(call objects,asan,$(CLIENT_SOURCES) $(COMMAND_SOURCES))

TEST_PACKAGES += nodejs
