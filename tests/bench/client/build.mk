BENCH_CLIENTS := $(addprefix $(BUILD)/bench-client/,hardframe libcurl floor)
CURL_PACKAGES := libcurl4-openssl-dev
CURL_LIBRARIES ?= -lcurl
LINT_PACKAGES += $(CURL_PACKAGES)

$(BUILD)/bench-client/hardframe: $(BUILD)/libhardframe-client.a $(BUILD)/libhardframe.a
$(BUILD)/bench-client/hardframe: LIBRARIES = $(CLIENT_LIBRARIES)
$(BUILD)/bench-client/libcurl: LIBRARIES = $(CURL_LIBRARIES)
$(BENCH_CLIENTS): $(BUILD)/bench-client/%: \
		$(call objects,native,tests/bench/client/%.c tests/bench/client/load.c)
	$(call link,native,$(LIBRARIES))

.PHONY: bench-client
bench-client: ## Time the client's CPU for each request to nginx, beside libcurl and a bare socket loop
	$(call with_packages,$(BUILD_PACKAGES) $(CLIENT_PACKAGES) $(CURL_PACKAGES) $(NGINX_PACKAGES), \
		$(BENCH_CLIENTS) $(NGINX) $(CERTIFICATES)/server.pem)
	@BUILD=$(BUILD) NGINX=$(NGINX) TLS=$(TLS) CURL_VERSION="$$(curl-config --version | cut -c9-)" \
		tests/bench/client/run
