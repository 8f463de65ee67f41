COMMAND_SOURCES := $(wildcard client/cli/*.c client/cli/*/*.c client/cli/*/*/*.c)
# What the command needs beyond the client library.
COMMAND_LIBRARIES := -lcmark -ljansson -lunistring -lxxhash
COMMAND_PACKAGES := libcmark-dev libjansson-dev libunistring-dev libxxhash-dev
TEST_PACKAGES += $(COMMAND_PACKAGES)
ALL += $(BUILD)/hardframe

$(BUILD)/hardframe: $(call objects,release,$(COMMAND_SOURCES)) $(BUILD)/libhardframe-client.a \
		$(BUILD)/release/libhardframe.a $(LINK_COMMAND)
	$(call link_hardened,$(if $(filter -static% -no-pie,$(LDFLAGS)),,-pie), \
		$(COMMAND_LIBRARIES) $(CLIENT_LIBRARIES))

$(BUILD)/asan/hardframe: $(call objects,asan,$(COMMAND_SOURCES) $(CLIENT_SOURCES) $(PARSER_SOURCES))
	$(call link,asan,$(COMMAND_LIBRARIES) $(CLIENT_LIBRARIES))

# A missing header is named once, before the compiler trips over it in file after file.
$(call objects,release,$(CLIENT_SOURCES)): | $(BUILD)/release/client-headers-found
$(call objects,release,$(COMMAND_SOURCES)): | $(BUILD)/release/command-headers-found
$(BUILD)/release/client-headers-found: NEEDED = $(CLIENT_PACKAGES)
$(BUILD)/release/command-headers-found: NEEDED = $(CLIENT_PACKAGES) $(COMMAND_PACKAGES)
$(BUILD)/release/%-headers-found: client/cli/need-headers $(BUILD)/release/command
	$(Q)$< $* $(TLS) '$(BUILD_PACKAGES) $(strip $(NEEDED))' $(COMPILE_release)
	$(Q)touch $@

.PHONY: demo
demo: ## Install what is missing, build, then parse a good response and refuse a smuggling attempt
	$(call with_packages,$(BUILD_PACKAGES) $(CLIENT_PACKAGES) $(COMMAND_PACKAGES),$(BUILD)/hardframe)
	@client/cli/demo.sh $(BUILD)/hardframe

# What `check` reads and writes. None of it touches the network, and only the journal needs the TLS
# library, for SHA-256.
CHECK_PLUMBING := $(addprefix client/cli/,escape.c output.c interrupt.c options.c path.c)
CHECK_TEXT_SOURCES := $(addprefix client/cli/,check/message.c span.c utf8.c)
CHECK_LIST_SOURCES := $(wildcard client/cli/check/list/*.c)
CHECK_RESULTS_SOURCES := $(wildcard client/cli/check/results/*.c)
CHECK_ROW_SOURCES := $(addprefix client/cli/check/results/,row_read.c row_write.c)
