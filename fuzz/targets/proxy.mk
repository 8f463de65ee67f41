proxy.harness := $(wildcard fuzz/proxy/*.c)
proxy.keeps := counts
