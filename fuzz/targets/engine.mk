engine.tested = $(SIMULATED_SOURCES)
engine.harness = fuzz/client/plans.c $(SIM_SOURCES) $(PARSER_SOURCES)
engine.libraries := $(CLIENT_CORE_LIBRARIES)
engine.packages := $(CLIENT_CORE_PACKAGES)
engine.max_len := 512
