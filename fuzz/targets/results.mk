results.tested := $(filter-out %/journal.c,$(CHECK_RESULTS_SOURCES))
results.guiding := $(CHECK_TEXT_SOURCES)
results.harness := $(CHECK_PLUMBING) $(CHECK_LIST_SOURCES)
results.libraries := $(COMMAND_LIBRARIES)
results.packages := $(COMMAND_PACKAGES)
results.dictionary := fuzz/client/check.dict
results.max_len := 600
