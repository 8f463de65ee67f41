$(BUILD)/asan/tests/mutator/mutator_test: $(call objects,asan,$(FUZZ_SOURCES) $(MUTATOR_CORE))
