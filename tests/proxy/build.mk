TEST_PACKAGES += curl nodejs wrk

$(BUILD)/asan/tests/proxy/work_test: $(call objects,counted,$(PARSER_SOURCES))

EXAMPLE_PROXY_SOURCES := $(wildcard docs/examples/proxy/*.c) $(PARSER_SOURCES)

$(BUILD)/examples/reverse_proxy: $(call objects,asan,$(EXAMPLE_PROXY_SOURCES))
	$(call link,asan)

# Its memory means something only without ASan.
$(BUILD)/release/reverse_proxy: $(call objects,release,$(EXAMPLE_PROXY_SOURCES))
	$(call link,release)

$(BUILD)/asan/tests/proxy/example_test $(BUILD)/asan/tests/proxy/example_cases_test: $(call objects,asan,\
	tests/proxy/example.c $(patsubst %,tests/client/support/%.c,basics cleanup daemons sockets))

check-proxy/example check-proxy/example_cases check-proxy/example_tools: \
	$(BUILD)/examples/reverse_proxy
check-proxy/example: $(BUILD)/release/reverse_proxy
check-proxy/example_cases check-proxy/example_tools: $(NGINX) $(CERTIFICATES)/server.pem
