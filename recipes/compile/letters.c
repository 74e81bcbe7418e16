/* Numba makes a new string of `text[i]`. To be compared, or given to a function, that is read from
 * an array of the text's codes instead. */
#include "recipes/compile/kernel.h"

static const char SPELLED[] = "@chr({})";

Type spell_letter(Kernel *self, const Node *node)
{
    wrap_node(self, node, SPELLED);
    return (Type){.form = T_TEXT};
}

bool can_be_letter(const Kernel *self, const Node *node)
{
    if (type_at(self, node).form != T_TEXT)
        return false;
    if (node->kind == N_STRING)
        return strlen(text_of(node)) == strlen("'a'") && bytes_are_ascii(bytes_of(text_of(node)));
    if (node->kind != N_SUBSCRIPT)
        return text_equal(note_of(self, node)->wrap, SPELLED);
    Type text = type_at(self, node->kids[0]);
    return text.form == T_TEXT && text.place && node->kids[1]->kind != N_SLICE &&
           can_drop(self->current, node->kids[0]);
}

Type as_letter(Kernel *self, const Node *node)
{
    note_of(self, node)->wrap = NULL;
    if (node->kind == N_STRING) {
        set_form(self, node, "%d", (unsigned char)text_of(node)[1]);
    } else if (node->kind == N_SUBSCRIPT) {
        const Place *text = type_at(self, node->kids[0]).place;
        read_place(self, node,
                   place_at(self, AT_PATH, text_format(self->arena, "%s" CODES, text->path),
                            text_format(self->arena, "%s_codes", text->name), node));
        add_argument(self, node, node->kids[1]);
        set_form(self, node, "{s}[{0}]");
    }
    return (Type){.form = T_TEXT, .is_letter = true};
}
