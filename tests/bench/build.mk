$(call add_flavor,native,$$(CC) -O3 -march=native -g)
$(call peer_flavor,native)

# A prefix with a current curl, libcurl and lychee. Without one, they are left out.
NEWEST_DIR ?= $(BUILD)/peers/newest
.PHONY: newest-peers
newest-peers:
	@[ -d '$(NEWEST_DIR)' ] || ! command -v micromamba >/dev/null || \
		micromamba create --quiet --yes --prefix '$(abspath $(NEWEST_DIR))' \
		--override-channels --channel conda-forge curl lychee >&2
	@[ -d '$(NEWEST_DIR)' ] || \
		echo 'Leaving out the newest curl and lychee: install micromamba, or set NEWEST_DIR.' >&2

include $(wildcard tests/bench/*/build.mk)
