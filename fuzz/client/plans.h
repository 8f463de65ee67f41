// What the engine target's input has planned, for the calls and sockets that are made after it.
#ifndef FUZZ_CLIENT_PLANS_H
#define FUZZ_CLIENT_PLANS_H

#include "fuzz/sim/calls.h"
#include "fuzz/sim/choices.h"

extern sim_choices choices; // The rest of the input
extern hf_client_options planned_client;
extern sim_plan planned;
extern hf_token tokens[2];

void start_plans(const uint8_t *data, size_t size);

uint32_t choose_number(void);
const char *choose_word(const char *const *known, size_t count);
const char *choose_host(void);

// Each reads one change from the input.
void change_client(void);
void change_call(void);
void change_chain(void);
void change_answer(void);
void change_names(void);
void change_peer(void);
void change_network(void);
void change_method(void);
void change_field(void);
void change_host(void);
void change_flags(void);
void change_token(void);
void change_limit(void);
void edit_answer(void);
void next_answer(void);
void add_redirect(void);

#endif
