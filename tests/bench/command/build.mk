BENCH_COMMAND_PACKAGES = $(BUILD_PACKAGES) $(CLIENT_PACKAGES) $(COMMAND_PACKAGES) \
	$(NGINX_PACKAGES) ca-certificates dnsmasq-base iproute2 mount openssl time util-linux
BENCH_COMMAND_NEEDS = $(BUILD)/hardframe $(NGINX) $(CERTIFICATES)/server.pem
BENCH_COMMAND_SETTING = BUILD=$(BUILD) NGINX=$(NGINX) NEWEST_DIR='$(NEWEST_DIR)'

CLANG_COMMAND := $(BUILD)/clang/hardframe
$(CLANG_COMMAND): FORCE
	+@$(MAKE) BUILD=$(@D) CC=$(CLANG) $@

.PHONY: bench-command bench-command-rows bench-check-scale
bench-command: bench-command-rows ## Time the command beside curl and lychee [ONLY=PATTERN] [ROUNDS=]
	@tests/bench/table --ratios $(BUILD)/bench/command.rows

bench-command-rows: newest-peers
	$(call with_packages,$(BENCH_COMMAND_PACKAGES) $(CLANG) curl,$(BENCH_COMMAND_NEEDS) $(CLANG_COMMAND))
	@mkdir -p $(BUILD)/bench
	@$(BENCH_COMMAND_SETTING) tests/bench/command/rows >$(BUILD)/bench/command.rows

bench-check-scale: ## Time `hardframe check` on 1 million URLs and on 10 million, with 2 GB of disk [URLS=]
	$(call with_packages,$(BENCH_COMMAND_PACKAGES),$(BENCH_COMMAND_NEEDS))
	@$(BENCH_COMMAND_SETTING) tests/bench/command/scale $(or $(URLS),10000000)
