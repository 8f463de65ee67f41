# The command on each TLS library that is at hand. Only these files are compiled once for each.
TLS_SOURCES := $(wildcard client/io/tls*.c) client/cli/check/results/journal.c
TEST_PACKAGES += curl gnutls-bin iproute2 $(foreach library,$(TLS_AT_HAND),$(TLS_PACKAGES_$(library)))

define command_on
$(call flavor_rules,tls-$1,$$(CC) $$(SANITIZE) $$(TLS_INCLUDES_$1))
$(BUILD)/tls-$1/hardframe: $(call objects,tls-$1,$(TLS_SOURCES)) \
		$(call objects,asan,$(filter-out $(TLS_SOURCES),$(COMMAND_SOURCES) $(CLIENT_SOURCES) $(PARSER_SOURCES)))
	$$(call link,asan,$$(COMMAND_LIBRARIES) $$(call client_libraries,$1))
endef
$(foreach library,$(TLS_AT_HAND),$(eval $(call command_on,$(library))))

$(BUILD)/chains/hello: tests/tls/make-chains
	$(Q)$< $(@D)

# A limit on the address space leaves no room for ASan.
check-tls/memory: $(BUILD)/hardframe $(NGINX) $(CERTIFICATES)/server.pem
check-tls/table: $(TLS_AT_HAND:%=$(BUILD)/tls-%/hardframe) $(BUILD)/chains/hello
check-tls/table: export TLS_AT_HAND := $(TLS_AT_HAND)
