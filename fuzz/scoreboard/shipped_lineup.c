#include "fuzz/compare/peers.h"
#include "fuzz/scoreboard/lineup.h"

const fuzz_adapter *const fuzz_lineup[] = {&fuzz_llhttp_adapter, &fuzz_http_parser_adapter, NULL};
