// The absolute http and https links of a Markdown document.
#include "client/cli/check/list/forms.h"

static bool follows(hf_span before, const char *text) {
    return span_is(span_after(before, before.size - strlen(text)), text);
}

// Whether what cmark took for markup may go on a URL that ends this text, as in /__init__.py.
static bool runs_on(cmark_node *text) {
    while (cmark_node_next(text) == NULL && cmark_node_get_type(text) >= CMARK_NODE_FIRST_INLINE) {
        text = cmark_node_parent(text);
    }
    cmark_node *const next = cmark_node_next(text);
    const cmark_node_type type = cmark_node_get_type(next);
    if (type == CMARK_NODE_TEXT) {
        const char *const after = cmark_node_get_literal(next);
        return strspn(after, ".,;:!?)") != strcspn(after, " ");
    }
    return type == CMARK_NODE_CODE || type >= CMARK_NODE_EMPH;
}

// It ends where GitHub ends the link. Anything odd in or around it leaves that in doubt.
static list_entry read_bare(markdown_reader *reader, cmark_node *node, hf_span before) {
    hf_span url = {reader->rest.bytes, strcspn(reader->rest.bytes, " \t<")};
    reader->rest = span_after(reader->rest, url.size);
    bool clear = !follows(before, "<") && !follows(before, "](") &&
                 (reader->rest.size > 0 || !runs_on(node));
    const size_t opened = count_of(url, '(');
    size_t closed = count_of(url, ')');
    while (strchr("?!.,:;*_~'\"", url.bytes[url.size - 1]) != NULL ||
           (span_ends(url, ')') && closed-- > opened)) {
        url.size--;
    }
    for (size_t at = 0; at < url.size; at++) {
        clear &= (uint8_t)url.bytes[at] < 0x80 && strchr("\"`\\[]{}|>", url.bytes[at]) == NULL;
    }
    return (list_entry){url, .fault = clear ? entry_of(url, url).fault : LIST_FAULT_UNCLEAR_END};
}

static bool read_literal(markdown_reader *reader, list_entry *entry) {
    cmark_node *const node = cmark_iter_get_node(reader->walk);
    for (hf_span before = span_first(reader->rest, 0); reader->rest.size > 0; before.size++) {
        const char *const at = reader->rest.bytes;
        const char *const colon = is_url(reader->rest) ? strchr(at, ':') : "";
        const bool starts = strncmp(colon, "://", 3) == 0 && strchr(" .,)<\"", colon[3]) == NULL;
        if (starts && cmark_node_get_type(node) == CMARK_NODE_TEXT) {
            *entry = read_bare(reader, node, before);
            return true;
        }
        reader->line += *at == '\n';
        reader->rest = span_after(reader->rest, 1);
        const bool quoted = span_ends(before, '"') || span_ends(before, '\'');
        const hf_span lead = span_first(before, before.size - quoted);
        if (starts && (follows(lead, "href=") || follows(lead, "src="))) {
            const hf_span url = {at, strcspn(at, quoted ? (char[]){at[-1], '\0'} : " \t\n>")};
            reader->rest = span_after(reader->rest, span_find(url, '\n') - 1);
            *entry = (list_entry){span_trim(url), .escape = "&amp;"};
            entry->fault = memmem(at, url.size, "&#", 2) ? LIST_FAULT_NOT_A_URL : LIST_FAULT_NONE;
            return true;
        }
    }
    return false;
}

bool markdown_next(markdown_reader *reader, list_entry *entry) {
    while (!read_literal(reader, entry)) {
        const cmark_event_type event = cmark_iter_next(reader->walk);
        if (event == CMARK_EVENT_DONE) {
            return false;
        }
        cmark_node *const node = cmark_iter_get_node(reader->walk);
        const cmark_node_type type = cmark_node_get_type(node);
        const char *const url = cmark_node_get_url(node);
        const int first_line = cmark_node_get_start_line(node);
        // cmark's own count goes astray within a paragraph.
        if (type <= CMARK_NODE_LAST_BLOCK) {
            reader->line = (uint64_t)first_line;
        } else if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK) {
            reader->line++;
        } else if (type == CMARK_NODE_CODE) {
            reader->line += (uint64_t)(cmark_node_get_end_line(node) - first_line);
        }
        if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE ||
            (type == CMARK_NODE_TEXT && reader->depth == 0)) {
            reader->rest = span_of(cmark_node_get_literal(node));
        } else if (url != NULL) {
            reader->depth += event == CMARK_EVENT_ENTER ? 1 : -1;
            *entry = (list_entry){.text = span_of(url)};
            if (event == CMARK_EVENT_ENTER && is_url(entry->text)) {
                return true;
            }
        }
    }
    return true;
}
