# Shared libraries, installing, the amalgamation and the source archive: see docs/installing.md.

VERSION := $(shell sed -n 's/^.define HF_VERSION "\(.*\)"/\1/p' parser/hardframe.h)
# The soname's number. Raise it in a release that breaks programs linked against the last.
ABI := 1

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

SHARED_PARSER := $(BUILD)/libhardframe.so.$(VERSION)
SHARED_CLIENT := $(BUILD)/libhardframe-client.so.$(VERSION)
INSTALLED_PARSER := $(BUILD)/release/libhardframe.a $(SHARED_PARSER)
INSTALLED_CLIENT := $(BUILD)/libhardframe-client.a $(SHARED_CLIENT) $(BUILD)/hardframe \
	$(BUILD)/hardframe.1
# So that `sudo make install` has nothing left to build.
ALL += $(INSTALLED_PARSER) $(INSTALLED_CLIENT)

$(BUILD)/%.exports: %.h .tools/public-names
	@mkdir -p $(@D)
	$(Q)names=$$(.tools/public-names $<) && \
		printf '{ global: %s local: *; };\n' "$$(printf '%s; ' $$names)" >$@

SHARED = -shared -Wl,-soname,$(@F:.$(VERSION)=.$(ABI)),--version-script,$(filter %.exports,$^)

$(SHARED_PARSER): $(call objects,release,$(PARSER_SOURCES)) $(BUILD)/parser/hardframe.exports \
		$(LINK_COMMAND)
	$(call link_hardened,$(SHARED))

# A program's run path does not serve its libraries, so the client looks for the parser beside it.
BESIDE := -Wl,-rpath,'$$ORIGIN'
$(SHARED_CLIENT): $(call objects,release,$(CLIENT_SOURCES)) $(SHARED_PARSER) \
		$(BUILD)/client/hardframe_client.exports $(LINK_COMMAND)
	$(call link_hardened,$(SHARED) $(BESIDE),$(CLIENT_LIBRARIES))

$(BUILD)/hardframe.1: docs/man/hardframe.1.in docs/man/generate docs/man/help.awk $(BUILD)/hardframe
	$(call say,generate)
	$(Q)docs/man/generate $(COMPILE_release) $(LANGUAGE) >$@

.PHONY: install install-parser uninstall amalgamation dist

# In the environment, a path may hold any character.
$(foreach name,DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR MANDIR, \
	$(eval install install-parser uninstall: export $(name) := $$($(name))))
install_files = $(Q).tools/install-files $1 $(BUILD) $(VERSION) $(ABI) $(CLIENT_LIBRARIES)

install: $(INSTALLED_PARSER) $(INSTALLED_CLIENT) ## Install it all [PREFIX=/usr/local] [DESTDIR=] [LIBDIR=]
	$(call install_files,all)

install-parser: $(INSTALLED_PARSER) ## Install the parser library alone. Needs only a C compiler
	$(call install_files,parser)

uninstall: ## Remove what install put under the same PREFIX
	$(call install_files,remove)

amalgamation: ## Write the parser as one .c and one .h in build/amalgamation/ [SYMBOL_PREFIX=]
	$(Q).tools/amalgamate $(BUILD)/amalgamation '$(SYMBOL_PREFIX)' $(sort $(PARSER_SOURCES))

dist: ## Write the source archive, build/hardframe-VERSION.tar.gz
	$(Q).tools/dist $(BUILD) hardframe-$(VERSION)
