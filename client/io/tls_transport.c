/*
 * The TLS library reaches the socket only through this transport, which:
 * - never raises SIGPIPE;
 * - moves many records with one system call;
 * - reports every end and error as "try again" and keeps the truth in the link, so that a failed
 *   write does not stop us from reading the response, and no library can call a bare EOF clean.
 */
#include "client/io/tls.h"

enum {
    /* The library reads session tickets for as long as they come, and never returns meanwhile. */
    MOST_BYTES_WITHOUT_DATA = 1024 * 1024,
};

bool hf_tls_take_block(hf_tcp *tcp, hf_tls_block *block) {
    hf_tls *const tls = tcp->system->tls;
    *block =
        (hf_tls_block){.bytes = tls->spare_block != NULL ? tls->spare_block
                                                         : hf_reallocate(NULL, HF_TLS_BLOCK_SIZE)};
    tls->spare_block = NULL;
    tls->blocks_in_use += block->bytes != NULL;
    return block->bytes != NULL;
}

void hf_tls_drop_block(hf_tcp *tcp, hf_tls_block *block) {
    hf_tls *const tls = tcp->system->tls;
    tls->blocks_in_use -= block->bytes != NULL;
    if (tls->spare_block == NULL) {
        tls->spare_block = block->bytes;
    } else {
        hf_deallocate(block->bytes);
    }
    *block = (hf_tls_block){0};
}

static void consume(hf_tcp *tcp, hf_tls_block *block, size_t size) {
    block->start += size;
    if (block->start == block->end) {
        hf_tls_drop_block(tcp, block);
    }
}

static hf_io fill_input(hf_tcp *tcp) {
    hf_tls_link *const link = tcp->tls;
    if (link->bytes_without_data > MOST_BYTES_WITHOUT_DATA) {
        tcp->socket.failure =
            (hf_failure){.kind = HF_ERROR_TLS, .text = "too many TLS records without data"};
        return HF_IO_FAILED;
    }
    if (!hf_tls_take_block(tcp, &link->input)) {
        tcp->socket.failure = HF_NO_MEMORY;
        return HF_IO_FAILED;
    }
    const hf_io io = hf_tcp_read(tcp, link->input.bytes, HF_TLS_BLOCK_SIZE, &link->input.end);
    if (io != HF_IO_DONE) {
        hf_tls_drop_block(tcp, &link->input);
    }
    return io;
}

static int transport_read(BIO *bio, char *bytes, int capacity) {
    hf_tcp *const tcp = BIO_get_data(bio);
    hf_tls_link *const link = tcp->tls;
    BIO_clear_retry_flags(bio);
    link->read_result = link->input.bytes != NULL ? HF_IO_DONE : fill_input(tcp);
    if (link->read_result != HF_IO_DONE) {
        BIO_set_retry_read(bio);
        return -1;
    }
    const size_t size = (size_t)hf_least((size_t)capacity, link->input.end - link->input.start);
    memcpy(bytes, link->input.bytes + link->input.start, size);
    link->bytes_without_data += size;
    consume(tcp, &link->input, size);
    return (int)size;
}

hf_io hf_tls_flush(hf_tcp *tcp) {
    hf_tls_block *const output = &tcp->tls->output;
    hf_io io = HF_IO_DONE;
    while (io == HF_IO_DONE && output->bytes != NULL) {
        size_t sent = 0;
        io = hf_tcp_write(
            tcp, (hf_span){output->bytes + output->start, output->end - output->start}, &sent);
        consume(tcp, output, sent);
    }
    return io;
}

static hf_io put_output(hf_tcp *tcp, hf_span bytes, size_t *size) {
    hf_tls_block *const output = &tcp->tls->output;
    if (!tcp->tls->gathering) {
        const hf_io io = hf_tls_flush(tcp); /* An alert must not overtake gathered records. */
        return io == HF_IO_DONE ? hf_tcp_write(tcp, bytes, size) : io;
    }
    *size = (size_t)hf_least(bytes.size, HF_TLS_BLOCK_SIZE - output->end);
    memcpy(output->bytes + output->end, bytes.bytes, *size);
    output->end += *size;
    return *size > 0 ? HF_IO_DONE : HF_IO_AGAIN;
}

static int transport_write(BIO *bio, const char *bytes, int size) {
    hf_tcp *const tcp = BIO_get_data(bio);
    size_t sent = 0;
    BIO_clear_retry_flags(bio);
    tcp->tls->write_result = put_output(tcp, (hf_span){bytes, (size_t)size}, &sent);
    if (tcp->tls->write_result != HF_IO_DONE) {
        BIO_set_retry_write(bio);
        return -1;
    }
    return (int)sent;
}

static long transport_control(BIO *bio, int command, long number, void *pointer) {
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

BIO_METHOD *hf_tls_new_transport(void) {
    BIO_METHOD *const method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "hardframe");
    if (method != NULL) {
        BIO_meth_set_read(method, transport_read);
        BIO_meth_set_write(method, transport_write);
        BIO_meth_set_ctrl(method, transport_control);
    }
    return method;
}
