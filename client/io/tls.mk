# The TLS library. Without TLS=, it is the first of these that is there:
#   boringssl  the build that BORINGSSL_DIR names, or else the one that `make boringssl` left
#   openssl    the system's OpenSSL 3
# TLS=android is Debian's BoringSSL, which gets no security updates. It is for tests.

OWN_BORINGSSL := $(BUILD)/boringssl
ifeq ($(BORINGSSL_DIR),)
# Exported, so that a make with another BUILD beneath this one uses it too.
override BORINGSSL_DIR := $(wildcard $(OWN_BORINGSSL))
export BORINGSSL_DIR
endif
TLS ?= $(if $(BORINGSSL_DIR),boringssl,openssl)

# $(call libraries_from,FOLDERS)
libraries_from = $(foreach folder,$(abspath $(wildcard $1)), \
	-L$(folder) $(if $(wildcard $(folder)/lib*.so),-Wl$(comma)-rpath$(comma)$(folder))) -lssl -lcrypto

TLS_LIBRARIES_openssl := -lssl -lcrypto
TLS_PACKAGES_openssl := libssl-dev

TLS_INCLUDES_boringssl := -isystem $(BORINGSSL_DIR)/include
TLS_LIBRARIES_boringssl := \
	$(call libraries_from,$(addprefix $(BORINGSSL_DIR)/,lib lib64 build build/ssl build/crypto)) -lstdc++

TLS_INCLUDES_android := -isystem /usr/include/android
TLS_LIBRARIES_android = $(call libraries_from,/usr/lib/*/android)
TLS_PACKAGES_android := android-libboringssl-dev

TLS_AT_HAND := $(if $(BORINGSSL_DIR),boringssl) openssl android
ifeq ($(filter $(TLS),$(TLS_AT_HAND))$(filter boringssl,$(MAKECMDGOALS)),)
$(error $(if $(filter boringssl,$(TLS)),TLS=boringssl needs 'make boringssl' first or BORINGSSL_DIR=, \
	TLS must be boringssl, openssl or android))
endif

# So that a new build of BoringSSL is taken up.
$(call objects,release,$(wildcard client/io/tls*.c)): $(wildcard $(OWN_BORINGSSL)/lib/libssl.a)

.PHONY: boringssl
boringssl: ## Download and build a current BoringSSL, which make then uses. Run it again to update
	@.tools/need-packages cmake g++ $(PEER_PACKAGES)
	@.tools/build-boringssl $(OWN_BORINGSSL) $(CORES)
