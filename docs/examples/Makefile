# Builds the examples against an installed hardframe. For a PREFIX that pkg-config does not search,
# set PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.

PKG_CONFIG ?= pkg-config
PARSER_EXAMPLES := parse reverse_proxy
CLIENT_EXAMPLES := fetch many event_loop group

all: $(PARSER_EXAMPLES) $(CLIENT_EXAMPLES)

$(PARSER_EXAMPLES): MODULE := hardframe
$(CLIENT_EXAMPLES): MODULE := hardframe-client

BUILD_EXAMPLE = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $^ \
	$(shell $(PKG_CONFIG) --cflags --libs $(MODULE)) -o $@

%: %.c
	$(BUILD_EXAMPLE)

reverse_proxy: $(wildcard proxy/*.c)
	$(BUILD_EXAMPLE)

clean:
	rm -f $(PARSER_EXAMPLES) $(CLIENT_EXAMPLES)

.PHONY: all clean
