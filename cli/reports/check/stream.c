/* A large library has tens of thousands of findings, which as JSON values would take more memory
 * than all the rest. */
#include "cli/reports/check/machine.h"
#include "cli/reports/terminal.h"

#include <string.h>

enum { STEP = 2 };

static void print_indented(const char *text, int indent)
{
    while (*text) {
        int size = (int)strcspn(text, "\n");
        terminal_print(stdout, STYLE_PLAIN, "\n%*s%.*s", indent, "", size, text);
        text += size + (text[size] == '\n');
    }
}

static const char *dumped(Arena *arena, json_t *value)
{
    size_t size = json_dumpb(value, NULL, 0, JSON_INDENT(STEP));
    char *text = arena_alloc(arena, size + 1);

    (void)json_dumpb(value, text, size, JSON_INDENT(STEP));
    json_decref(value);
    return text;
}

void print_json_with_items(const Inspection *inspection, json_t *whole, const char *key,
                           json_t *(*json_of)(Arena *, const Inspection *, const Item *))
{
    const char *text = dumped(inspection->arena, whole);
    /* Within a string, the quotes would be escaped. */
    const char *name = strstr(text, text_format(inspection->arena, "\"%s\": []", key));
    const char *end = strchr(name, ']');
    int indent = 0;

    while (name[-indent - 1] == ' ')
        indent++;
    terminal_write(stdout, STYLE_PLAIN, (Bytes){text, (size_t)(end - text)});
    vec_each(item, inspection->items) {
        Arena *scratch = arena_new();
        terminal_print(stdout, STYLE_PLAIN, "%s", item == inspection->items.items ? "" : ",");
        print_indented(dumped(scratch, json_of(scratch, inspection, item)), indent + STEP);
        arena_free(scratch);
    }
    if (inspection->items.count)
        terminal_print(stdout, STYLE_PLAIN, "\n%*s", indent, "");
    terminal_print(stdout, STYLE_PLAIN, "%s\n", end);
}
