// Usage: site PORT_FILE
// Plays many hosts, on one free port of 127.0.0.1 to 127.0.0.32, with keep-alive. A request's path
// says what to do, and its query is ignored:
//   /wait/MS/REST    sleep, then do /REST
//   /gate/FILE/REST  wait until the file exists, then do /REST
//   /to/LOCATION     redirect
//   /status/CODE     answer with that status
//   /file/NAME       send NAME.once (and remove it), or else NAME.METHOD, or else NAME, as it is
//   /chatty/CODE     answer with that status and, a moment later and even to HEAD, a body
//   /endless         answer 200, with a body that never ends
//   anything else    close without an answer
// A TLS hello gets no answer.
// Each request adds a line to the file `requests`, in the working folder:
//   MILLISECONDS HOST CONNECTION REQUESTS-NOW-AT-HOST METHOD TARGET, and each field after a tab
#include "client/cli/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    HOSTS = 32,
    TLS_HANDSHAKE = 22,
    LONGEST_HEAD = 131072,
    LONGEST_GATE_MS = 120000,
};

typedef struct {
    int socket;
    unsigned host; // from 1
    unsigned number;
} connection;

static atomic_uint busy[HOSTS + 1];
static int log_file;

static bool skip(char **text, const char *prefix) {
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static void sleep_ms(long milliseconds) {
    poll(NULL, 0, (int)milliseconds);
}

static char *pass_delays(char *path) {
    for (;;) {
        if (skip(&path, "/wait/")) {
            sleep_ms(strtol(path, &path, 10));
        } else if (skip(&path, "/gate/")) {
            char name[256];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "/"), path);
            path += strlen(name);
            for (int waited = 0; access(name, F_OK) != 0 && waited < LONGEST_GATE_MS;
                 waited += 20) {
                sleep_ms(20);
            }
        } else {
            return path;
        }
    }
}

static bool send_file(int socket, const char *name, const char *method) {
    char path[256];
    snprintf(path, sizeof path, "%s.once", name);
    int file = open(path, O_RDONLY);
    unlink(path);
    snprintf(path, sizeof path, "%s.%s", name, method);
    file = file >= 0 ? file : open(path, O_RDONLY);
    file = file >= 0 ? file : open(name, O_RDONLY);
    while (sendfile(socket, file, NULL, 1 << 20) > 0) {
    }
    return file >= 0 && close(file) == 0;
}

// Returns whether to keep the connection.
static bool answer(int socket, const char *method, char *path) {
    if (skip(&path, "/to/")) {
        return dprintf(socket, "HTTP/1.1 302 Found\r\nLocation: %s\r\nContent-Length: 0\r\n\r\n",
                       path) > 0;
    }
    path[strcspn(path, "?")] = '\0';
    if (skip(&path, "/status/")) {
        return dprintf(socket, "HTTP/1.1 %s Status\r\nContent-Length: 0\r\n\r\n", path) > 0;
    }
    if (skip(&path, "/file/")) {
        return send_file(socket, path, method);
    }
    if (skip(&path, "/chatty/")) {
        dprintf(socket, "HTTP/1.1 %s Status\r\nContent-Length: 4\r\n\r\n", path);
        sleep_ms(100);
        return dprintf(socket, "pear") > 0;
    }
    if (skip(&path, "/endless")) {
        dprintf(socket, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
        for (int chunk = 0; chunk < LONGEST_GATE_MS && dprintf(socket, "1\r\na\r\n") > 0; chunk++) {
            sleep_ms(1);
        }
    }
    return false;
}

// Leaves the head on one line, with tabs for its line ends.
static bool read_head(FILE *stream, char head[LONGEST_HEAD]) {
    for (size_t size = 0; fgets(head + size, (int)(LONGEST_HEAD - size), stream) != NULL;) {
        const size_t length = strcspn(head + size, "\r");
        if (length == 0 || size + length + 2 >= LONGEST_HEAD) {
            head[size] = '\0';
            return length == 0;
        }
        size += length;
        head[size++] = '\t';
    }
    return false;
}

static void *serve(void *context) {
    const connection client = *(connection *)context;
    free(context);
    FILE *const stream = fdopen(client.socket, "r");
    if (stream == NULL) {
        abort();
    }
    char head[LONGEST_HEAD];
    if (recv(client.socket, head, 1, MSG_PEEK) == 1 && head[0] == TLS_HANDSHAKE) {
        while (recv(client.socket, head, sizeof head, 0) > 0) {
        }
    }
    for (bool open = true; open && read_head(stream, head);) {
        char line[LONGEST_HEAD + 64];
        const int size = snprintf(line, sizeof line, "%" PRIu64 " %u %u %u %s\n", now_ms(),
                                  client.host, client.number, ++busy[client.host], head);
        open = write(log_file, line, (size_t)size) == size;
        char *rest = head;
        const char *const method = strsep(&rest, " ");
        char *const path = rest != NULL ? pass_delays(strsep(&rest, " ")) : head;
        busy[client.host]--; // Before the answer, which lets the client send its next request.
        open = open && answer(client.socket, method, path);
    }
    fclose(stream);
    return NULL;
}

// Returns the port, or 0 if some address has it in use.
static uint16_t listen_on_all(struct pollfd listeners[HOSTS]) {
    struct sockaddr_in address = {.sin_family = AF_INET};
    socklen_t size = sizeof address;
    for (unsigned index = 0; index < HOSTS; index++) {
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + index);
        const int listener = socket(AF_INET, SOCK_STREAM, 0);
        listeners[index] = (struct pollfd){.fd = listener, .events = POLLIN};
        if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
            listen(listener, SOMAXCONN) != 0 ||
            getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
            for (unsigned opened = 0; opened <= index; opened++) {
                close(listeners[opened].fd);
            }
            return 0;
        }
    }
    return ntohs(address.sin_port);
}

static void accept_one(int listener, unsigned host) {
    static unsigned count;
    connection *const client = malloc(sizeof *client);
    pthread_t thread;
    if (client == NULL) {
        abort();
    }
    *client = (connection){accept(listener, NULL, NULL), host, ++count};
    if (client->socket < 0 || pthread_create(&thread, NULL, serve, client) != 0) {
        perror("site");
        abort();
    }
    pthread_detach(thread);
}

int main(int count, char **arguments) {
    struct pollfd listeners[HOSTS];
    uint16_t port = 0;
    for (int try = 0; try < 8 && port == 0; try++) {
        port = listen_on_all(listeners);
    }
    log_file = open("requests", O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (count != 2 || port == 0 || log_file < 0 || freopen(arguments[1], "w", stdout) == NULL) {
        perror("site");
        return 1;
    }
    printf("%d\n", port);
    fflush(stdout);
    signal(SIGPIPE, SIG_IGN);
    while (poll(listeners, HOSTS, -1) > 0) {
        for (unsigned index = 0; index < HOSTS; index++) {
            if (listeners[index].revents != 0) {
                accept_one(listeners[index].fd, index + 1);
            }
        }
    }
    return 1;
}
