# Builds the examples against an installed hardframe. For a PREFIX that pkg-config does not search,
# set PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.

PKG_CONFIG ?= pkg-config
PARSER_EXAMPLES := parse relay
CLIENT_EXAMPLES := fetch many event_loop group

all: $(PARSER_EXAMPLES) $(CLIENT_EXAMPLES)

$(PARSER_EXAMPLES): MODULE := hardframe
$(CLIENT_EXAMPLES): MODULE := hardframe-client

%: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< $(shell $(PKG_CONFIG) --cflags --libs $(MODULE)) -o $@

clean:
	rm -f $(PARSER_EXAMPLES) $(CLIENT_EXAMPLES)

.PHONY: all clean
