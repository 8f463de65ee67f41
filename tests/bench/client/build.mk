RACERS := $(BUILD)/bench-client
CURL_PACKAGES := libcurl4-openssl-dev
CURL_LIBRARIES ?= -lcurl
LINT_PACKAGES += $(CURL_PACKAGES)

racer_objects = $(call objects,native,tests/bench/client/$1.c tests/bench/client/load.c)
$(BUILD)/native/tests/bench/client/floor.o: INCLUDES += $(TLS_INCLUDES_$(TLS))

# $(call racer,PROGRAM,SOURCE,OUR LIBRARIES,OTHER LIBRARIES)
define racer
$(RACERS)/$1: $(call racer_objects,$2) $3
	$$(call link,native,$4)
endef
$(eval $(call racer,hardframe,hardframe,$(BUILD)/libhardframe-client.a $(BUILD)/libhardframe.a, \
	$$(CLIENT_LIBRARIES)))
$(eval $(call racer,floor,floor,,$$(CLIENT_LIBRARIES)))
$(eval $(call racer,libcurl,libcurl,,$$(CURL_LIBRARIES)))
$(eval $(call racer,libcurl-newest,libcurl,,$$(call libraries_in,$$(NEWEST_DIR)/lib) -lcurl))
$(eval $(call racer,hardframe@shared,hardframe,$(SHARED_CLIENT) $(RACERS)/sonames, \
	$$(SHARED_CLIENT) $$(call libraries_in,$$(RACERS)/sonames)))

# An old-style run path, which also serves the libraries that these load.
libraries_in = -L$1 -Wl,--disable-new-dtags,-rpath,$(abspath $1)

$(RACERS)/sonames: $(SHARED_CLIENT) $(SHARED_PARSER)
	$(Q)mkdir -p $@ && $(foreach library,$^, \
		ln -sfr $(library) $@/$(notdir $(library:.$(VERSION)=.$(ABI))) &&) touch $@

VARIANT_clang = CC=$(CLANG)
VARIANT_openssl = TLS=openssl
$(RACERS)/hardframe@clang $(RACERS)/hardframe@openssl: $(RACERS)/hardframe@%: FORCE
	+$(Q)$(MAKE) BUILD=$(RACERS)/$* $(VARIANT_$*) $(RACERS)/$*/bench-client/hardframe
	$(Q)ln -sf $*/bench-client/hardframe $@

RACE_PACKAGES = $(BUILD_PACKAGES) $(CLIENT_PACKAGES) $(CURL_PACKAGES) $(NGINX_PACKAGES) \
	ca-certificates tinyproxy-bin util-linux
RACE_NEEDS = $(addprefix $(RACERS)/,hardframe libcurl floor) $(NGINX) $(CERTIFICATES)/server.pem \
	$(if $(wildcard $(NEWEST_DIR)/lib/libcurl.so),$(RACERS)/libcurl-newest)
race_clients = BUILD=$(BUILD) NGINX=$(NGINX) tests/bench/client/run

WORKLOADS ?= ^(keepalive|keepalive-tls|new-urls|connect|handshake-.*|(down|up)-1MiB-tls)$$

.PHONY: bench-client bench-client-rows
bench-client: ## Time the client against nginx, beside libcurl and bare sockets [WORKLOADS=regex]
	$(call with_packages,$(RACE_PACKAGES),$(RACE_NEEDS))
	@ROUNDS=$${ROUNDS:-7} $(race_clients) '$(WORKLOADS)' >$(RACERS)/rows
	@tests/bench/table --ratios $(RACERS)/rows

bench-client-rows: newest-peers
	$(call with_packages,$(RACE_PACKAGES) $(CLANG) $(TLS_PACKAGES_openssl),all-client-racers)
	@mkdir -p $(BUILD)/bench
	@$(race_clients) >$(BUILD)/bench/client.rows

# Made in a make of its own, which sees whether newest-peers has left anything.
.PHONY: all-client-racers
all-client-racers: $(RACE_NEEDS) $(addprefix $(RACERS)/hardframe@,shared clang openssl)
