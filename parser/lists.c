/* List-valued fields, and the fields that Connection lists: RFC 9110 sections 5.6.1 and 7.6.1. */
#include "fields.h"

/* Up to the first comma outside quotes. An open quote takes the rest. */
static size_t member_length(hf_span list) {
    bool quoted = false;
    size_t length = 0;
    for (; length < list.size && (quoted || list.bytes[length] != ','); length++) {
        if (list.bytes[length] == '"') {
            quoted = !quoted;
        } else if (quoted && list.bytes[length] == '\\' && length + 1 < list.size) {
            length++;
        }
    }
    return length;
}

bool hf_next_member(hf_span *list, hf_span *member) {
    while (list->size > 0) {
        const size_t length = member_length(*list);
        const hf_text text = hf_trim((hf_text){(const uint8_t *)list->bytes, length});
        const size_t taken = length + (length < list->size);
        *list = (hf_span){list->bytes + taken, list->size - taken};
        if (text.length > 0) {
            *member = (hf_span){(const char *)text.bytes, text.length};
            return true;
        }
    }
    return false;
}

bool hf_has_token(const hf_section *section, const char *name, size_t name_length,
                  const char *token, size_t token_length) {
    const hf_text wanted = {(const uint8_t *)token, token_length};
    for (const hf_field *field = NULL;
         (field = hf_find_field(section, name, name_length, field)) != NULL;) {
        hf_span list = {section->bytes + field->value.offset, field->value.length};
        for (hf_span member; hf_next_member(&list, &member);) {
            if (hf_same_but_for_case(hf_text_of_span(member), wanted)) {
                return true;
            }
        }
    }
    return false;
}

/*
 * The section's names go into a crit-bit tree, which lives in the marks. Unlike a hash table it has
 * no bad input: finding a name takes at most one step for each of its bits.
 *
 * A field whose name is new adds a branch, which splits the names below it at the first bit where
 * they differ. A link is a field's index times two, plus one for its branch rather than its name.
 */
enum {
    /* In private_state. The first two are a branch's links. */
    HF_BRANCH_BYTE_INDEX = 2,
    HF_BRANCH_BIT = 3,
};

typedef struct name_tree {
    const hf_section *section;
    hf_field_mark *marks;
    uint32_t root;
} name_tree;

static hf_text name_at(const name_tree *tree, uint32_t index) {
    return hf_text_of(tree->section, tree->section->fields[index].name);
}

/* No name holds a NUL, so the end reads as one. */
static unsigned letter_at(hf_text name, size_t index) {
    return index < name.length ? hf_lower_case(name.bytes[index]) : 0;
}

static uint32_t *link_toward(uint32_t *branch, hf_text name) {
    return &branch[(letter_at(name, branch[HF_BRANCH_BYTE_INDEX]) & branch[HF_BRANCH_BIT]) != 0];
}

/* The field with this name, if there is one; else a field that shares its longest start. */
static uint32_t nearest(const name_tree *tree, hf_text name) {
    uint32_t link = tree->root;
    /* Past the name's end, any field below will do, and the branch's own is one. */
    while (link % 2 == 1 &&
           tree->marks[link / 2].private_state[HF_BRANCH_BYTE_INDEX] <= name.length) {
        link = *link_toward(tree->marks[link / 2].private_state, name);
    }
    return link / 2;
}

/* Returns how many letters they share. `*difference` is 0 if that is all of both. */
static uint32_t compare(hf_text name, hf_text other, unsigned *difference) {
    uint32_t index = 0;
    while (index < name.length && letter_at(name, index) == letter_at(other, index)) {
        index++;
    }
    *difference = letter_at(name, index) ^ letter_at(other, index);
    return index;
}

static void add_name(name_tree *tree, uint32_t index) {
    const hf_text name = name_at(tree, index);
    unsigned difference = 0;
    const uint32_t byte_index = compare(name, name_at(tree, nearest(tree, name)), &difference);
    if (difference == 0) {
        return;
    }
    const uint32_t bit = 1U << hf_lowest_bit(difference);
    uint32_t *link = &tree->root;
    while (*link % 2 == 1) {
        uint32_t *const passed = tree->marks[*link / 2].private_state;
        if (passed[HF_BRANCH_BYTE_INDEX] > byte_index ||
            (passed[HF_BRANCH_BYTE_INDEX] == byte_index && passed[HF_BRANCH_BIT] > bit)) {
            break;
        }
        link = link_toward(passed, name);
    }
    uint32_t *const branch = tree->marks[index].private_state;
    branch[0] = branch[1] = *link;
    branch[HF_BRANCH_BYTE_INDEX] = byte_index;
    branch[HF_BRANCH_BIT] = bit;
    *link_toward(branch, name) = index * 2;
    *link = index * 2 + 1;
}

/* Splits at every comma, quoted or not, as the parser does: no recipient can find more names. */
static void mark_listed(const name_tree *tree, hf_text list) {
    for (bool more = true; more;) {
        hf_text name;
        more = hf_take_member(&list, &name);
        const uint32_t index = nearest(tree, name);
        unsigned difference = 0;
        compare(name, name_at(tree, index), &difference);
        tree->marks[index].drop |= difference == 0;
    }
}

void hf_mark_hop_by_hop(const hf_section *section, const hf_section *head, hf_field_mark *marks) {
    static const uint8_t always[] =
        "connection,keep-alive,proxy-connection,te,transfer-encoding,upgrade,"
        "proxy-authenticate,proxy-authentication-info,proxy-authorization";
    if (section->field_count == 0) {
        return;
    }
    name_tree tree = {section, marks, 0};
    for (uint32_t index = 0; index < section->field_count; index++) {
        marks[index].drop = false;
        add_name(&tree, index);
    }
    mark_listed(&tree, (hf_text){always, sizeof always - 1});
    for (const hf_field *field = NULL;
         (field = hf_find_field(head, "connection", sizeof "connection" - 1, field)) != NULL;) {
        mark_listed(&tree, hf_text_of(head, field->value));
    }
    /* The tree holds only the first field of each name. */
    for (uint32_t index = 0; index < section->field_count; index++) {
        marks[index].drop = marks[nearest(&tree, name_at(&tree, index))].drop;
    }
}
