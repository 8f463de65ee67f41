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

BENCH_AREAS := parser client command
BENCH_ROWS := $(BENCH_AREAS:%=$(BUILD)/bench/%.rows)

# One area after another, even under -j: each needs the machine to itself.
.PHONY: bench
bench: ## Time every feature beside its peers: [HEADS=FILE] [REQUESTS=FILE]
	+@$(foreach area,$(BENCH_AREAS),$(MAKE) bench-$(area)-rows &&) true
	@tests/bench/table $(BENCH_ROWS)
