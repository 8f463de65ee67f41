#include "peer.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static char shared_input[65536];

static char *allocated(char *memory) {
    if (memory == NULL) {
        perror("proxy");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void buffer_keep(buffer *self) {
    if (self->bytes != self->memory) {
        char *const copy = memcpy(allocated(malloc(self->size)), self->bytes, self->size);
        free(self->memory);
        self->bytes = self->memory = copy;
    }
}

void buffer_append(buffer *self, const char *bytes, size_t size) {
    if (size > 0) {
        buffer_keep(self);
        self->bytes = self->memory = allocated(realloc(self->memory, self->size + size));
        memcpy(self->bytes + self->size, bytes, size);
        self->size += size;
    }
}

void buffer_drop(buffer *self, size_t size) {
    if (size < self->size) {
        self->bytes += size;
        self->size -= size;
    } else {
        free(self->memory);
        *self = (buffer){0};
    }
}

bool peer_connect(peer *self, const struct sockaddr_in *address) {
    self->socket = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    return self->socket >= 0 &&
           setsockopt(self->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
           (connect(self->socket, (const struct sockaddr *)address, sizeof *address) == 0 ||
            errno == EINPROGRESS);
}

void peer_receive(peer *self) {
    const ssize_t got = recv(self->socket, shared_input, sizeof shared_input, MSG_DONTWAIT);
    if (got > 0 && self->unread.size == 0) {
        self->unread = (buffer){.bytes = shared_input, .size = (size_t)got};
    } else if (got > 0) {
        buffer_append(&self->unread, shared_input, (size_t)got);
    } else if (got == 0 || errno != EAGAIN) {
        self->ended = true;
        self->broken |= got < 0;
    }
}

bool peer_send(peer *self) {
    ssize_t sent = 0;
    if (self->unsent.size > 0 && !self->broken) {
        sent =
            send(self->socket, self->unsent.bytes, self->unsent.size, MSG_DONTWAIT | MSG_NOSIGNAL);
        self->broken = sent < 0 && errno != EAGAIN;
    }
    if (self->broken) {
        buffer_drop(&self->unsent, SIZE_MAX);
    } else if (sent > 0) {
        buffer_drop(&self->unsent, (size_t)sent);
    }
    if (self->closing && self->unsent.size == 0 && !self->broken) {
        shutdown(self->socket, SHUT_WR);
    }
    return sent > 0;
}

bool peer_watch(peer *self, int epoll, bool wants_input) {
    struct epoll_event event = {
        .events = (wants_input ? EPOLLIN : 0U) | (self->unsent.size > 0 ? EPOLLOUT : 0U),
        .data.ptr = self,
    };
    if (self->socket < 0 || event.events == self->watched) {
        return true;
    }
    /* A socket that is left in epoll with no events still reports a hang-up, without pause. */
    const int change = event.events == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_MOD;
    const int operation = self->watched == 0 ? EPOLL_CTL_ADD : change;
    self->watched = event.events;
    return epoll_ctl(epoll, operation, self->socket, &event) == 0;
}

void peer_close(peer *self) {
    if (self->socket >= 0) {
        const struct linger reset = {.l_onoff = self->broken};
        setsockopt(self->socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        close(self->socket);
    }
    free(self->unread.memory);
    free(self->unsent.memory);
    *self = (peer){.session = self->session, .socket = -1};
}
