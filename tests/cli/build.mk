TEST_PACKAGES += acl jq time dnsmasq-base tinyproxy-bin

check-cli/cases: $(BUILD)/asan/hardframe $(BUILD)/hardframe
# Peak memory means something only without ASan, so those tests also take the release build.
check-cli/parse: $(BUILD)/asan/hardframe $(BUILD)/hardframe

$(BUILD)/asan/tests/cli/scripted: $(BUILD)/asan/tests/cli/scripted.o
	$(call link,asan)

$(addprefix check-,$(filter cli/get_%,$(SCRIPTS))): $(BUILD)/asan/hardframe \
	$(BUILD)/asan/tests/cli/scripted $(NGINX) $(CERTIFICATES)/server.pem
check-cli/get_output check-cli/get_compressed: $(BUILD)/hardframe

TEST_PACKAGES += parallel

# It starts a thread for each connection, which is slow under ASan.
$(BUILD)/release/tests/cli/site: $(BUILD)/release/tests/cli/site.o
	$(call link,release,-pthread)

$(BUILD)/release/tests/cli/outages: $(call objects,release,tests/cli/outages.c tests/client/support/dns.c)
	$(call link,release)
check-cli/check_outages: $(BUILD)/release/tests/cli/outages

$(BUILD)/client-tsan/hardframe: \
		$(call objects,client-tsan,$(COMMAND_SOURCES) $(CLIENT_SOURCES) $(PARSER_SOURCES))
	$(call link,client-tsan,$(COMMAND_LIBRARIES) $(CLIENT_LIBRARIES))

$(addprefix check-,$(filter cli/check_%,$(SCRIPTS))): $(BUILD)/asan/hardframe \
	$(BUILD)/release/tests/cli/site $(NGINX) $(CERTIFICATES)/server.pem
check-cli/check_limits: $(BUILD)/hardframe
check-cli/check_spread: $(BUILD)/client-tsan/hardframe

$(BUILD)/asan/tests/cli/spool_test: $(call objects,asan,client/cli/check/run/spool.c client/cli/options.c client/cli/span.c)
