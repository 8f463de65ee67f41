# Other parsers, as source, for the differential fuzzer and the benchmark. They are unpacked under
# build/ unless LLHTTP_DIR (holding include/ and src/) or PICOHTTPPARSER_DIR names your own copy.

PEERS := $(BUILD)/peers
PEER_PACKAGES := debian-archive-keyring xz-utils

ifndef LLHTTP_DIR
LLHTTP_DIR := $(PEERS)/llhttp/usr/src/llhttp
$(LLHTTP_DIR)/include/llhttp.h:
	@.tools/unpack-debian $(PEERS)/llhttp forky binary libllhttp-source
endif

ifndef PICOHTTPPARSER_DIR
PICOHTTPPARSER_DIR := $(PEERS)/h2o/deps/picohttpparser
$(PICOHTTPPARSER_DIR)/picohttpparser.h:
	@.tools/unpack-debian $(PEERS)/h2o bookworm source h2o
endif

LLHTTP_HEADER := $(LLHTTP_DIR)/include/llhttp.h
PICOHTTPPARSER_HEADER := $(PICOHTTPPARSER_DIR)/picohttpparser.h
# The ledger describes one llhttp, and its source comes from a suite that moves on. With any other,
# or none, `make test` leaves out the LLHTTP_CHECKS and says so. CI sets REQUIRE_PEERS, to run them.
LLHTTP_KNOWN := 9.4.3
llhttp_version = $(shell sed -n 's/^.define LLHTTP_VERSION_[A-Z]* //p' $(LLHTTP_HEADER) 2>/dev/null | paste -sd.)
checks_left_out = $(if $(REQUIRE_PEERS)$(filter $(LLHTTP_KNOWN),$(llhttp_version)),,$(LLHTTP_CHECKS))
LLHTTP_CHECKS += check-corpus-llhttp check-corpus-rewrite check-fuzz/ledger check-adapters/%

PEER_INCLUDES := -isystem $(LLHTTP_DIR)/include -isystem $(PICOHTTPPARSER_DIR)

LINT_PACKAGES += $(PEER_PACKAGES)
LINT_NEEDS += $(LLHTTP_HEADER) $(PICOHTTPPARSER_HEADER)
LINT_INCLUDES += $(PEER_INCLUDES)

# A second picohttpparser, without SSE4.2, links beside the first.
SCALAR_NAMES := $(foreach name,parse_request parse_response parse_headers decode_chunked \
	decode_chunked_is_in_data,-Dphr_$(name)=scalar_phr_$(name))

# $(call peer_flavor,FLAVOR) builds the peers with that flavor's compiler, without our warnings.
define peer_rules
$(BUILD)/$1/peers/llhttp-%.o: $(LLHTTP_HEADER) $(BUILD)/$1/command
	@mkdir -p $$(@D)
	$$(call say,compile)
	$(Q)$$(COMPILE_$1) -w -I$(LLHTTP_DIR)/include -c $(LLHTTP_DIR)/src/$$*.c -o $$@
$(BUILD)/$1/peers/picohttpparser.o: $(PICOHTTPPARSER_HEADER) $(BUILD)/$1/command
	@mkdir -p $$(@D)
	$$(call say,compile)
	$(Q)$$(COMPILE_$1) -w -c $(PICOHTTPPARSER_DIR)/picohttpparser.c -o $$@
$(BUILD)/$1/peers/picohttpparser-scalar.o: $(PICOHTTPPARSER_HEADER) $(BUILD)/$1/command
	@mkdir -p $$(@D)
	$$(call say,compile)
	$(Q)$$(COMPILE_$1) -w -U__SSE4_2__ $(SCALAR_NAMES) -c $(PICOHTTPPARSER_DIR)/picohttpparser.c -o $$@
endef
picohttpparser_objects = $(BUILD)/$1/peers/picohttpparser.o $(BUILD)/$1/peers/picohttpparser-scalar.o
peer_flavor = $(eval $(call peer_rules,$1))
llhttp_objects = $(patsubst %,$(BUILD)/$1/peers/llhttp-%.o,llhttp api http)

# nginx is unpacked too, as installing it would leave a service running. NGINX names your own.
ifndef NGINX
NGINX := $(PEERS)/nginx/usr/sbin/nginx
$(NGINX):
	@.tools/unpack-debian $(PEERS)/nginx bookworm binary nginx
endif
NGINX_PACKAGES := libcrypt1 libpcre2-8-0 libssl-dev openssl zlib1g $(PEER_PACKAGES)
TEST_PACKAGES += $(NGINX_PACKAGES)
