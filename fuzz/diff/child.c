#include "fuzz/diff/child.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    START_SECONDS = 60,          // A command may have to compile the adapter.
    BYTES_PER_TIMEOUT = 1 << 14, // A slow parser must not seem to hang on a long input.
    LONGEST_REPLY = 1 << 24,
    KEPT_ERRORS = 2000,
    KEPT_REPLY = 200,
};

typedef enum {
    REPLIED,
    ENDED,
    TIMED_OUT,
    RAMBLED
} outcome;

double diff_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void diff_print_lines(FILE *stream, const spec_bytes *lines) {
    for (size_t start = 0, end = 0; start < lines->length; start = ++end) {
        while (end < lines->length && lines->data[end] != '\n') {
            end++;
        }
        fputs("    ", stream);
        spec_bytes_print(stream, &(spec_bytes){.data = lines->data + start, .length = end - start});
        fputc('\n', stream);
    }
}

static size_t smaller(size_t left, size_t right) {
    return left < right ? left : right;
}

// Keeps no more than `most` in all. False at the pipe's end.
static bool take(int pipe, spec_bytes *bytes, size_t most) {
    static uint8_t block[1 << 16];
    const ssize_t size = read(pipe, block, sizeof block);
    if (size > 0) {
        spec_bytes_append(bytes, block, smaller((size_t)size, most - bytes->length));
    }
    return size > 0 || (size < 0 && errno == EAGAIN);
}

// False once all is sent, or the pipe is broken.
static bool give(int pipe, const spec_bytes *bytes, size_t *sent) {
    const ssize_t size =
        *sent < bytes->length ? write(pipe, bytes->data + *sent, bytes->length - *sent) : 0;
    *sent += size > 0 ? (size_t)size : 0;
    return *sent < bytes->length && (size >= 0 || errno == EAGAIN);
}

// Sends the question and takes one line. All pipes are served at once, so that none can block.
static outcome exchange(diff_child *child, double seconds) {
    const double deadline = diff_seconds() + seconds;
    spec_bytes *const reply = &child->reply;
    struct pollfd waits[] = {{child->pipes[0], POLLOUT, POLLOUT},
                             {child->pipes[1], POLLIN, 0},
                             {child->pipes[2], POLLIN, 0}};
    reply->length = child->errors.length = 0;
    for (size_t sent = 0;;) {
        if (waits[0].revents != 0 && !give(waits[0].fd, &child->question, &sent)) {
            waits[0].fd = -1;
        }
        const double left = deadline - diff_seconds();
        if (left <= 0) {
            return TIMED_OUT;
        }
        poll(waits, 3, (int)(left * 1000) + 1);
        if (waits[2].revents != 0 && !take(waits[2].fd, &child->errors, KEPT_ERRORS)) {
            waits[2].fd = -1;
        }
        const size_t known = reply->length;
        if (waits[1].revents != 0 && !take(waits[1].fd, reply, LONGEST_REPLY)) {
            return ENDED;
        }
        const uint8_t *const end =
            reply->length > known ? memchr(reply->data + known, '\n', reply->length - known) : NULL;
        if (end != NULL || reply->length == LONGEST_REPLY) {
            return end == reply->data + --reply->length ? REPLIED : RAMBLED;
        }
    }
}

// Returns its status, as wait gives it.
static int stop(diff_child *child) {
    int status = 0;
    kill(-child->process, SIGKILL);
    waitpid(child->process, &status, 0);
    take(child->pipes[2], &child->errors, KEPT_ERRORS);
    for (size_t index = 0; index < 3; index++) {
        close(child->pipes[index]);
    }
    child->process = 0;
    return status;
}

// Stops the child and fills `detail`. `fault` is what is wrong with a whole line.
static const char *fail(diff_child *child, outcome result, const char *fault) {
    const int status = stop(child);
    char ending[80];
    if (WIFSIGNALED(status)) {
        snprintf(ending, sizeof ending, "it ended by signal %d", WTERMSIG(status));
    } else {
        snprintf(ending, sizeof ending, "it ended with status %d", WEXITSTATUS(status));
    }
    const char *const summaries[] = {
        [REPLIED] = fault,
        [ENDED] = ending,
        [TIMED_OUT] = "no whole line came in time: does it flush its output?",
        [RAMBLED] = "it wrote more than one line, or one of 16 MiB",
    };
    spec_bytes *const detail = &child->detail;
    detail->length = 0;
    diff_append_text(detail, summaries[result]);
    diff_append_text(detail, child->reply.length > 0 ? "\nit wrote: " : "");
    spec_bytes_append(detail, child->reply.data, smaller(child->reply.length, KEPT_REPLY));
    diff_append_text(detail, "\n");
    spec_bytes_append(detail, child->errors.data, child->errors.length);
    static const char *const causes[] = {
        [REPLIED] = "bad-reply", [ENDED] = "crash", [TIMED_OUT] = "hang", [RAMBLED] = "bad-reply"};
    return causes[result];
}

static void spawn(diff_child *child) {
    int theirs[3];
    for (int index = 0; index < 3; index++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            err(DIFF_EXIT_TROUBLE, "cannot make a pipe");
        }
        child->pipes[index] = ends[index == 0];
        theirs[index] = ends[index != 0];
        fcntl(child->pipes[index], F_SETFL, O_NONBLOCK);
    }
    signal(SIGPIPE, SIG_IGN);
    child->process = fork();
    if (child->process < 0) {
        err(DIFF_EXIT_TROUBLE, "cannot start a process");
    }
    // In a group of its own, so that what it starts is stopped with it. Either may get here first.
    setpgid(child->process, 0);
    if (child->process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGPIPE, SIG_DFL);
        for (int index = 0; index < 3; index++) {
            dup2(theirs[index], index);
        }
        execvp(child->command[0], child->command);
        perror(child->command[0]);
        _exit(127);
    }
    for (int index = 0; index < 3; index++) {
        close(theirs[index]);
    }
}

// Returns NULL, or the cause of failure.
static const char *start(diff_child *child) {
    spawn(child);
    child->question.length = 0;
    const outcome result = exchange(child, (double)START_SECONDS);
    diff_parser parser;
    const char *const fault = result == REPLIED ? diff_read_greeting(&child->reply, &parser) : "";
    if (fault != NULL) {
        return fail(child, result, fault);
    }
    child->parser = parser;
    return NULL;
}

void diff_child_start(diff_child *child) {
    if (start(child) != NULL) {
        warnx("the adapter did not start:");
        diff_print_lines(stderr, &child->detail);
        exit(DIFF_EXIT_TROUBLE);
    }
}

void diff_child_free(diff_child *child) {
    if (child->process != 0) {
        stop(child);
    }
    spec_bytes_free(&child->question);
    spec_bytes_free(&child->reply);
    spec_bytes_free(&child->errors);
    spec_bytes_free(&child->detail);
}

const char *diff_child_read(diff_child *child, const spec_input *input, spec_transcript *reading) {
    const char *const failure = child->process == 0 ? start(child) : NULL;
    if (failure != NULL) {
        return failure;
    }
    diff_write_input(&child->question, ++child->asked, input);
    const outcome result =
        exchange(child, child->timeout * (1 + (double)input->length / (double)BYTES_PER_TIMEOUT));
    const char *const fault =
        result == REPLIED
            ? diff_read_reply(&child->reply, &child->parser, child->asked, input->length, reading)
            : "";
    return fault != NULL ? fail(child, result, fault) : NULL;
}
