/* Puts a kernel together, with the call that stands in for the loop. */
#include "recipes/compile/writer.h"

enum { MAX_PASSES = 40 };

static const char *kernel_name(Writer *self)
{
    const Node *function = frame_of(self->kernel->first)->node;
    const char *own = function->kind == N_FUNCTION ? function->kids[TARGET]->name : "";

    own += strspn(own, "_");
    return global_name(self, text_format(self->arena, "_%s%sloop", own,
                                         *own && !text_ends_with(own, "_") ? "_" : ""));
}

static const char *listed(Writer *self, StringList items, size_t taken, const char *margin,
                          const char *step)
{
    const char *line = text_join(self->arena, items, ", ");

    if (taken + strlen(line) <= LINE_WIDTH && !strchr(line, '\n'))
        return line;
    const char *gap = text_format(self->arena, "%s%s", margin, step);
    return text_format(self->arena, "%s%s,%s", gap,
                       text_join(self->arena, items, text_format(self->arena, ",%s", gap)), margin);
}

static void write_call_site(Writer *self, const char *name, Interface interface, KernelText *out)
{
    Kernel *kernel = self->kernel;
    const Node *loop = kernel->first;
    StringList results = {0};

    vec_each(place, kernel->places) {
        if ((*place)->is_result && (*place)->at == AT_VARIABLE)
            vec_push(self->arena, &results, (*place)->path);
        else if ((*place)->is_assigned && (*place)->at == AT_VARIABLE)
            mark_dead(kernel->rewrite, (*place)->symbol);
    }
    bool has_value = kernel->returns && kernel->top->result.form != T_NONE;
    const char *call =
        text_format(self->arena, "%s(%s)", name, text_join(self->arena, interface.arguments, ", "));
    const char *held =
        results.count || has_value ? fresh_name(kernel->rewrite, loop, "results") : NULL;
    out->test = held ? text_format(self->arena, "(%s := %s)", held, call) : call;
    if (results.count)
        vec_push(self->arena, &out->lines,
                 text_format(self->arena, results.count > 1 ? "%s = %s" : "[%s] = %s",
                             text_join(self->arena, results, ", "), held));
    else if (has_value)
        vec_push(self->arena, &out->lines, text_format(self->arena, "return %s[0]", held));
    else
        vec_push(self->arena, &out->lines, kernel->returns ? "return" : "pass");
}

bool write_kernel(Writer *self, KernelText *out)
{
    Kernel *kernel = self->kernel;
    Interface interface;
    Page page;

    self->page = &page;
    do {
        page = (Page){kernel->top, {.arena = self->arena}, .depth = 1};
        interface = (Interface){0};
        self->pass++;
        self->has_grown = false;
        self->copies.count = self->spellings.count = self->helpers.count = self->globals.count = 0;
        forget_names(self->arena, kernel->top);
        take_inputs(self, &interface);
        write_statements(self, kernel->first, kernel->last);
        if (!kernel->returns)
            write_results(self, NULL);
    } while (self->has_grown && self->pass < MAX_PASSES && !kernel->obstacle.culprit);
    self->page = NULL;
    if (self->has_grown || kernel->obstacle.culprit)
        return reject(kernel, kernel->first, "starts a loop whose results cannot be followed").form;
    Buffer text = {.arena = self->arena};
    vec_each(copy, self->copies)
        buffer_printf(&text, COPY_MARK "%s().\n@%s\ndef %s%s\n\n", copy->original,
                      helper_spelling(self, "compiled"), copy->name, copy->text);
    const char *name = kernel_name(self), *decorator = helper_spelling(self, "kernel");
    buffer_printf(&text, "@%s(%s)\ndef %s(%s):\n%s", decorator,
                  listed(self, interface.inputs, strlen(decorator), "\n", "\t"), name,
                  listed(self, interface.parameters, strlen(name) + strlen("def"), "\n", "\t"),
                  buffer_text(&page.text));
    out->definitions = buffer_text(&text);
    write_call_site(self, name, interface, out);
    return true;
}
