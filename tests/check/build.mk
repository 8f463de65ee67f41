$(patsubst %.c,$(BUILD)/asan/%,$(wildcard tests/check/*_test.c)): $(call objects,asan, \
	tests/check/scratch.c $(CHECK_PLUMBING) $(CHECK_TEXT_SOURCES) $(CHECK_LIST_SOURCES) \
	$(CHECK_RESULTS_SOURCES))
$(BUILD)/asan/tests/check/%_test: TEST_LIBRARIES += $(COMMAND_LIBRARIES) $(TLS_LIBRARIES_$(TLS))
