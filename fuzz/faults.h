// Tests for the FUZZ_WE_REFUSE entries of any ledger. Each confirms that the input has the fault
// that one of our rules names, so that a wrong refusal under that name is still a finding.
#ifndef FUZZ_FAULTS_H
#define FUZZ_FAULTS_H

#include "fuzz/ledger.h"

bool fuzz_starts_with_line_break(const fuzz_dispute *dispute);
bool fuzz_has_code_below_100(const fuzz_dispute *dispute);
bool fuzz_refused_at_control(const fuzz_dispute *dispute);
bool fuzz_declares_over_63_bits(const fuzz_dispute *dispute);
bool fuzz_has_coding_in_1_0(const fuzz_dispute *dispute);
bool fuzz_has_two_coding_lines(const fuzz_dispute *dispute);
bool fuzz_has_other_coding(const fuzz_dispute *dispute);
bool fuzz_has_tab_after_chunked(const fuzz_dispute *dispute);
bool fuzz_connection_names_length(const fuzz_dispute *dispute);
bool fuzz_switches_unasked(const fuzz_dispute *dispute);
bool fuzz_switches_in_1_0(const fuzz_dispute *dispute);
bool fuzz_switches_to_nothing(const fuzz_dispute *dispute);
bool fuzz_has_chunk_over_31_bits(const fuzz_dispute *dispute);
bool fuzz_passes_head_limit(const fuzz_dispute *dispute);
bool fuzz_passes_field_limit(const fuzz_dispute *dispute);
bool fuzz_passes_interim_limit(const fuzz_dispute *dispute);
bool fuzz_passes_chunk_line_limit(const fuzz_dispute *dispute);
bool fuzz_could_pass_overhead_limit(const fuzz_dispute *dispute);
bool fuzz_passes_trailer_limit(const fuzz_dispute *dispute);

// For requests alone.
bool fuzz_has_lone_cr_in_front(const fuzz_dispute *dispute);
bool fuzz_has_extra_line_break_in_front(const fuzz_dispute *dispute);
bool fuzz_has_lone_lf_in_request_line(const fuzz_dispute *dispute);
bool fuzz_has_wrong_target_byte(const fuzz_dispute *dispute);
bool fuzz_has_malformed_version(const fuzz_dispute *dispute);
bool fuzz_has_other_version(const fuzz_dispute *dispute);
bool fuzz_passes_limit_in_request_line(const fuzz_dispute *dispute);
bool fuzz_has_no_allowed_form(const fuzz_dispute *dispute);
bool fuzz_has_malformed_authority(const fuzz_dispute *dispute);
bool fuzz_lacks_host(const fuzz_dispute *dispute);
bool fuzz_has_two_hosts(const fuzz_dispute *dispute);
bool fuzz_has_malformed_host(const fuzz_dispute *dispute);
bool fuzz_names_two_hosts(const fuzz_dispute *dispute);
bool fuzz_connection_names_host(const fuzz_dispute *dispute);
bool fuzz_has_host_trailer(const fuzz_dispute *dispute);
bool fuzz_connects_with_body(const fuzz_dispute *dispute);

#endif
