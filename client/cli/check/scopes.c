#include "client/cli/check/scopes.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <stdio.h>
#include <stdlib.h>

void scopes_free(check_scope *first) {
    hf_request_free(first->model);
    while (first->next != NULL) {
        check_scope *const freed = first->next;
        first->next = freed->next;
        free(freed->own.items);
        hf_request_free(freed->model);
        free(freed);
    }
}

bool field_is_harmless(const cli_field *field) {
    static const char *const harmless[] = {"Accept",
                                           "Accept-Encoding",
                                           "Accept-Language",
                                           "User-Agent",
                                           "Range",
                                           "If-Range",
                                           "Content-Type",
                                           "Content-Encoding",
                                           "Content-Language",
                                           "Cache-Control",
                                           "Pragma",
                                           "Connection",
                                           "From",
                                           NULL};
    return field->removed || span_is_among(field->name, harmless);
}

check_scope *scope_of(const check_scope *first, const char *host) {
    check_scope *scope = first->next;
    while (scope != NULL && strcmp(hf_request_host(scope->model), host) != 0) {
        scope = scope->next;
    }
    return scope != NULL ? scope : (check_scope *)first;
}

// Or NULL if this is no host. The library spells it, so that it matches however a URL does.
static check_scope *scope_for(check_scope *first, hf_span host) {
    char url[1024];
    snprintf(url, sizeof url, "http://%.*s/", (int)host.size, host.bytes);
    hf_request *model = NULL;
    if (span_find_any(host, "@?#*,") < host.size ||
        hf_request_new(&model, hf_string("GET"), hf_string(url)) != HF_OK) {
        return NULL;
    }
    check_scope *scope = scope_of(first, hf_request_host(model));
    if (scope == first) {
        scope = allocated(malloc(sizeof *scope));
        *scope = (check_scope){.next = first->next, .model = model};
        first->next = scope;
    } else {
        hf_request_free(model);
    }
    return scope;
}

bool scopes_read(check_scope *first, cli_fields *common, const char *command, const char *text) {
    if (strncmp(text, "*/", 2) == 0) {
        return fields_read(common, command, text + 2);
    }
    const char *end = text[0] == '[' ? text + strcspn(text, "]") : text;
    end += strcspn(end, ":;/");
    // "https://host/Name: value" and "host:8080/Name: value" must not pass for plain fields.
    if (*end == '/' || (*end == ':' && end[1 + strspn(end + 1, "0123456789")] == '/')) {
        check_scope *const scope =
            *end == '/' ? scope_for(first, (hf_span){text, (size_t)(end - text)}) : NULL;
        return scope != NULL
                   ? fields_read(&scope->own, command, end + 1)
                   : usage_error(command, "in -H 'HOST/Name: value', HOST is * or one name "
                                          "or address, with no scheme, port or wildcard");
    }
    const int shown = (int)strcspn(text, " =:;"); // A mistyped name may run on into the secret.
    return fields_read(common, command, text) &&
           (field_is_harmless(&common->items[common->count - 1]) ||
            usage_error(command,
                        "-H %.*s would go to every host in the list. Say which it is for: "
                        "-H 'example.com/%.*s: ...', or -H '*/%.*s: ...' for all",
                        shown, text, shown, text, shown, text));
}

bool scopes_complete(check_scope *first, const cli_fields *common, const char *command) {
    // A model's URL is replaced before every use.
    need_memory(hf_request_new(&first->model, hf_string("GET"), hf_string("http://a.invalid/")));
    hf_status status = HF_OK;
    hf_span name;
    for (check_scope *scope = first; scope != NULL && status == HF_OK; scope = scope->next) {
        status = fields_apply(common, &scope->own, scope->model, &name);
        status = status == HF_OK ? fields_apply(&scope->own, NULL, scope->model, &name) : status;
    }
    return status == HF_OK || usage_error(command, "-H %.*s: %s", (int)name.size, name.bytes,
                                          hf_status_message(status));
}
