list.tested := $(CHECK_LIST_SOURCES)
list.guiding := $(CHECK_ROW_SOURCES)
list.harness := $(CHECK_PLUMBING) $(CHECK_TEXT_SOURCES)
list.libraries := $(COMMAND_LIBRARIES)
list.packages := $(COMMAND_PACKAGES)
list.dictionary := fuzz/client/check.dict
list.max_len := 128
