BENCH_CHECK_PACKAGES = $(BUILD_PACKAGES) $(CLIENT_PACKAGES) $(NGINX_PACKAGES) iproute2 time util-linux

.PHONY: bench-check bench-check-scale
bench-check: ## Time `hardframe check` on 40,000 URLs, beside curl and lychee [ROUNDS=]
	$(call with_packages,$(BENCH_CHECK_PACKAGES) curl,$(BUILD)/hardframe $(NGINX))
	@BUILD=$(BUILD) NGINX=$(NGINX) tests/bench/command/race

bench-check-scale: ## Time it on 1 million URLs and on 10 million, with 2 GB of disk [URLS=]
	$(call with_packages,$(BENCH_CHECK_PACKAGES),$(BUILD)/hardframe $(NGINX))
	@BUILD=$(BUILD) NGINX=$(NGINX) tests/bench/command/scale $(or $(URLS),10000000)
