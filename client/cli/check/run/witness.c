#include "client/cli/check/run/witness.h"

#include "client/cli/check/text/span.h"
#include "client/cli/options.h"

void witness_init(check_witness *witness) {
    // Any resolver that reaches the Internet knows this one, so a list needs no live name.
    const hf_status status = hf_request_new(&witness->request, hf_string("HEAD"),
                                            hf_string("http://a.root-servers.net./"));
    allocated(status == HF_OK ? witness : NULL);
}

void witness_note(check_witness *witness, const hf_reply *reply) {
    if (reply->progress.named_by_dns) {
        witness->is_proven |= hf_request_set_url(witness->request, hf_string(reply->url)) == HF_OK;
    }
}

void witness_recall(check_witness *witness, const check_row *row) {
    if (!witness->is_recalled && !witness->is_proven && row->status != 0 &&
        !span_is_local_or_address(span_host(row->final_url))) {
        witness->is_recalled = hf_request_set_url(witness->request, row->final_url) == HF_OK;
    }
}
