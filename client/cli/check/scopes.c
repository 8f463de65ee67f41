#include "client/cli/check/scopes.h"

#include "client/cli/check/text/span.h"
#include "client/cli/options.h"

#include <stdio.h>
#include <stdlib.h>

void scopes_free(check_scopes *scopes) {
    for (size_t index = 0; index < scopes->host_count; index++) {
        free(scopes->hosts[index].fields.items);
        hf_request_free(scopes->hosts[index].model);
    }
    free(scopes->hosts);
    hf_request_free(scopes->model);
}

// Any field may be a secret, unless it is known not to be. Those that the library lets follow a
// redirect to another origin must be here, or scopes_add_credentials would repeat them.
static bool is_credential(const cli_field *field) {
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
    return !field->removed && !span_is_among(field->name, harmless);
}

static host_scope *find(const check_scopes *scopes, const char *host) {
    for (size_t index = 0; index < scopes->host_count; index++) {
        if (strcmp(hf_request_host(scopes->hosts[index].model), host) == 0) {
            return &scopes->hosts[index];
        }
    }
    return NULL;
}

// Or NULL if this is no host. The library spells it, so that it matches however a URL does.
static host_scope *scope_for(check_scopes *scopes, hf_span host) {
    char *url = NULL;
    const int size = asprintf(&url, "http://%.*s/", (int)host.size, host.bytes);
    hf_request *model = NULL;
    const bool good = hf_request_new(&model, hf_string("GET"),
                                     hf_string(allocated(size >= 0 ? url : NULL))) == HF_OK &&
                      span_find_any(host, "@?#*,") == host.size;
    free(url);
    host_scope *const known = good ? find(scopes, hf_request_host(model)) : NULL;
    if (!good || known != NULL) {
        hf_request_free(model);
        return known;
    }
    scopes->hosts =
        allocated(reallocarray(scopes->hosts, scopes->host_count + 1, sizeof *scopes->hosts));
    scopes->hosts[scopes->host_count] = (host_scope){.model = model};
    return &scopes->hosts[scopes->host_count++];
}

static bool refuse_scope(const char *command) {
    usage_error(command, "in -H 'HOST/Name: value', HOST is one name or address, with no scheme, "
                         "port or wildcard; or * alone");
    return false;
}

// "https://host/Name: value" and "host:8080/Name: value" would pass for fields for every host.
static bool is_scheme_or_port(const char *text) {
    const size_t digits = text[0] == ':' ? strspn(text + 1, "0123456789") : 0;
    return strncmp(text, "://", strlen("://")) == 0 || (digits > 0 && text[1 + digits] == '/');
}

bool scopes_read(check_scopes *scopes, cli_fields *common, const char *command, const char *text) {
    const char *end = text[0] == '[' ? text + strcspn(text, "]") : text;
    end += strcspn(end, ":;/");
    if (is_scheme_or_port(end)) {
        return refuse_scope(command);
    }
    if (span_starts(span_of(text), "*/")) {
        return fields_read(common, command, end + 1);
    }
    if (*end == '/') {
        host_scope *const scope = scope_for(scopes, (hf_span){text, (size_t)(end - text)});
        return scope != NULL ? fields_read(&scope->fields, command, end + 1)
                             : refuse_scope(command);
    }
    if (!fields_read(common, command, text)) {
        return false;
    }
    const cli_field *const field = &common->items[common->count - 1];
    if (is_credential(field)) {
        // A mistyped name may run on into the secret.
        const int shown = (int)span_find_any(field->name, " =");
        usage_error(command,
                    "-H %.*s would go to every host in the list. Say which host it is for: "
                    "-H 'example.com/%.*s: ...', or -H '*/%.*s: ...' for all",
                    shown, text, shown, text, shown, text);
        return false;
    }
    return true;
}

static bool apply(const cli_fields *fields, hf_request *model, const char *command) {
    hf_span name;
    const hf_status status = fields_apply(fields, model, &name);
    if (status != HF_OK) {
        usage_error(command, "-H %.*s: %s", (int)name.size, name.bytes, hf_status_message(status));
    }
    return status == HF_OK;
}

// A host's own field takes the place of a common one of that name.
static bool complete_model(const host_scope *scope, const cli_fields *common, const char *command) {
    cli_fields inherited = {0};
    for (size_t index = 0; index < common->count; index++) {
        const cli_field *const field = &common->items[index];
        char *const name = allocated(strndup(field->name.bytes, field->name.size));
        if (!fields_mention(&scope->fields, name)) {
            fields_append(&inherited, *field);
        }
        free(name);
    }
    const bool good =
        apply(&inherited, scope->model, command) && apply(&scope->fields, scope->model, command);
    free(inherited.items);
    return good;
}

bool scopes_settle(check_scopes *scopes, const cli_fields *common, const char *command) {
    // A model's URL is replaced before every use.
    const hf_status status =
        hf_request_new(&scopes->model, hf_string("GET"), hf_string("http://model.invalid/"));
    bool good = apply(common, allocated(status == HF_OK ? scopes->model : NULL), command);
    for (size_t index = 0; good && index < scopes->host_count; index++) {
        good = complete_model(&scopes->hosts[index], common, command);
    }
    return good;
}

const hf_request *scopes_model_for(const check_scopes *scopes, const char *host) {
    const host_scope *const scope = find(scopes, host);
    return scope != NULL ? scope->model : scopes->model;
}

void scopes_add_credentials(const check_scopes *scopes, const char *host, hf_hop *hop) {
    const host_scope *const scope = find(scopes, host);
    for (size_t index = 0; scope != NULL && index < scope->fields.count; index++) {
        const cli_field *const field = &scope->fields.items[index];
        // The model has taken this field, so only memory can be lacking.
        if (is_credential(field) && hf_hop_add_field(hop, field->name, field->value) != HF_OK) {
            allocated(NULL);
        }
    }
}
