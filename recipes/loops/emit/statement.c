/* Statements, with the author's comments and blank lines where they belong. */
#include "recipes/loops/records/records.h"

#include <string.h>

typedef struct {
    Printer printer;
    const Tree *tree;
    StringList lines;
    const char *indent, *step, *newline;
    size_t next_comment;
    size_t statements;      /* how many have been written */
    uint32_t last_position; /* in the source, of what was written last */
    bool opens_block;
} Writer;

static void write_block(Writer *self, StatementList list);

static void add_line(Writer *self, const char *text)
{
    vec_push(self->printer.arena, &self->lines,
             text_format(self->printer.arena, "%s%s", self->indent, text));
    self->statements += *text != '#';
    self->opens_block = false;
}

static void keep_blank_line(Writer *self, uint32_t offset)
{
    int line = tree_line(self->tree, offset);
    const char *above =
        self->tree->text.data + self->tree->line_starts.items[line > 1 ? line - 2 : 0];
    bool is_new = line > tree_line(self->tree, self->last_position);

    if (is_new && !self->opens_block && strchr("\r\n", above[strspn(above, " \t")]))
        vec_push(self->printer.arena, &self->lines, "");
    self->last_position = offset > self->last_position ? offset : self->last_position;
}

/* A statement of the body, from the end of the line before its comments to the end of its own. */
static Span region_of(const Node *statement)
{
    const Node *previous = node_sibling(statement, -1), *loop = statement->parent->parent;
    const Tree *tree = tree_of(statement);

    return (Span){line_end(tree, previous ? statement_end(previous) : loop->kids[HEAD]->outer.end),
                  line_end(tree, statement_end(statement))};
}

static bool stays_behind(const Writer *self, uint32_t offset)
{
    const Nest *nest = self->printer.nest;

    vec_each(kept, nest->kept) {
        Span region = region_of((*kept)->source);
        if (offset >= region.start && offset < region.end)
            return true;
    }
    return nest->kept.count && offset < region_of(nest->root->kids[BODY]->kids[0]).start;
}

static const Span *comment_before(const Writer *self, uint32_t offset)
{
    bool exists = self->next_comment < self->tree->comments.count &&
                  self->tree->comments.items[self->next_comment].start < offset;

    return exists ? &self->tree->comments.items[self->next_comment] : NULL;
}

static const char *comment_text(const Writer *self, uint32_t start)
{
    return tree_text(self->tree, (Span){start, line_end(self->tree, start)});
}

/* Those that `written` holds already are passed over. */
static void write_comments(Writer *self, uint32_t offset, const char *written)
{
    for (const Span *comment; (comment = comment_before(self, offset)); self->next_comment++) {
        const char *text = comment_text(self, comment->start), *found = strstr(written, text);
        if (found && strchr("\r\n", found[strlen(text)])) {
            written = found + strlen(text);
        } else if (!stays_behind(self, comment->start)) {
            keep_blank_line(self, comment->start);
            add_line(self, text);
        }
    }
}

static void begin(Writer *self, const Node *source)
{
    self->printer.statement = source;
    self->printer.own_value = NULL;
    write_comments(self, source->span.start, "");
    keep_blank_line(self, source->span.start);
}

static size_t widest_line(const char *text, size_t column)
{
    const char *end = strchr(text, '\n');
    size_t width = column + strcspn(text, "\r\n"), rest = end ? widest_line(end + 1, 0) : 0;

    return width > rest ? width : rest;
}

/* The author's own line breaks, moved sideways with what they were lined up with. */
static const char *with_own_lines(Writer *self, const Node *source, const char *head,
                                  const char *text)
{
    const Node *value = source->kids[0];
    const char *whole =
        text_format(self->printer.arena, "%s%s%s",
                    tree_text(self->tree, (Span){value->outer.start, value->span.start}), text,
                    tree_text(self->tree, (Span){value->span.end, value->outer.end}));
    const char *second = strchr(whole, '\n');
    int column = column_of(self->tree, value->outer.start), shift = (int)strlen(self->indent);

    if (!second)
        return text;
    if ((int)strspn(second + 1, " ") >= column)
        shift += (int)strlen(head) - column;
    else
        shift -= (int)strlen(indent_of(source));
    whole = shift_lines(value, whole, shift);
    /* Slices are longer than indices, and the breaks may no longer be enough. */
    bool is_too_wide = widest_line(whole, strlen(self->indent) + strlen(head)) > LINE_WIDTH;
    return is_too_wide && !strchr(whole, '#') ? unbroken(self->printer.arena, text) : whole;
}

static const char *target_text(Writer *self, const Statement *statement, Layout layout)
{
    Printer *printer = &self->printer;
    const Expr *target = statement->target;

    if (target->kind == E_TEMP)
        return temp_name(printer, target->temp);
    if (target->kind == E_PART)
        return print_part(printer, target).text;
    /* On any other name, `+=` would also bind it. */
    bool may_be_bare =
        statement->rebinds ||
        (statement->is_update && (target->input->field || local_symbol(target->input->node)));
    return print_access(printer, target, layout, !may_be_bare).text;
}

static const char *assignment_text(Writer *self, const Statement *statement)
{
    Printer *printer = &self->printer;
    const Node *source = statement->source;
    const Expr *value = statement->is_update ? statement->value->kids.items[1] : statement->value;
    Layout layout = natural_layout(printer, statement->target);

    /* A total that starts as a number takes on the axes of its terms. */
    if (statement->rebinds)
        layout = layout_within(printer->order, statement->value->axes);
    const char *head = text_format(printer->arena, "%s %s= ", target_text(self, statement, layout),
                                   statement->is_update ? operator_text(statement->value->op) : "");
    bool is_own = source->kind <= N_UPDATE && value->source == source->kids[0] &&
                  !statement->needs_copy && value->kind == E_BINARY;
    printer->own_value = is_own ? value->source : NULL;
    PrintedExpression phrase = print_expression(printer, value, layout);
    const char *text = is_own ? with_own_lines(self, source, head, phrase.text) : phrase.text;
    if (statement->needs_copy)
        text = text_format(printer->arena, "%s.copy()", at_least(printer, phrase, BINDS_ATOM));
    return wrap_statement(printer->arena, self->indent, self->step, self->newline, head, text);
}

static const char *statement_text(Writer *self, const Statement *statement)
{
    Printer *printer = &self->printer;
    const char *head, *value;

    if (statement->kind == S_COLLECT)
        value = (statement->list ? print_append : print_comprehension)(printer, statement, &head);
    else if (statement->is_scatter)
        value = print_scatter(printer, statement, &head);
    else
        return assignment_text(self, statement);
    return wrap_statement(printer->arena, self->indent, self->step, self->newline, head, value);
}

static void write_assignment(Writer *self, const Statement *statement)
{
    const Node *source = statement->source;
    uint32_t end = statement_end(source);
    bool is_whole = !statement->is_auxiliary;

    begin(self, source);
    const char *text = statement_text(self, statement), *trailer = "";
    if (is_whole)
        write_comments(self, end, text);
    const Span *comment =
        is_whole && ends_line(source) ? comment_before(self, line_end(self->tree, end)) : NULL;
    if (comment) {
        const char *gap = tree_text(self->tree, (Span){end, comment->start});
        trailer = text_format(self->printer.arena, "%s%s", strchr(gap, ';') ? "  " : gap,
                              comment_text(self, comment->start));
        self->next_comment++;
    } else if (statement->remark) {
        add_line(self, text_format(self->printer.arena, "# %s(), for all elements at once",
                                   statement->remark));
    }
    add_line(self, text_format(self->printer.arena, "%s%s", text, trailer));
}

/* The terms go where their sums will, after the start, so that one cumsum() takes the same steps
 * as the loop did. */
static void write_running_sum(Writer *self, const Statement *statement)
{
    Nest *nest = self->printer.nest;
    Expr *scan = expr_copy(nest, statement->value->kids.items[1]), *terms = scan->kids.items[0];
    Expr *whole = expr_copy(nest, statement->target);
    Statement first = *statement, second = *statement;
    Loop longer;

    first.value = terms;
    if (statement->value->op == OP_SUBTRACT)
        first.value = expr_pair(nest, E_BINARY, OP_MULTIPLY, expr_literal(nest, "-1"), terms);
    first.is_auxiliary = true;
    write_assignment(self, &first);
    vec_each(subscript, whole->subscripts)
        if (subscript->kind == SUB_SWEEP && axis_of(subscript->loop) == scan->over) {
            longer = *subscript->loop;
            longer.start = linear_shift(longer.start, -1);
            subscript->loop = &longer;
        }
    scan->kids = (ExprList){0};
    second.target = whole;
    second.value = expr_add(nest, scan, whole);
    second.remark = NULL;
    write_assignment(self, &second);
}

static const char *open_block(Writer *self, const char *header)
{
    const char *outer = self->indent;

    add_line(self, header);
    self->indent = text_format(self->printer.arena, "%s%s", outer, self->step);
    self->opens_block = true;
    return outer;
}

static void write_under(Writer *self, const char *header, StatementList body)
{
    const char *outer = open_block(self, header);
    size_t before = self->statements;

    write_block(self, body);
    if (self->statements == before)
        add_line(self, "pass");
    self->indent = outer;
}

static void write_if(Writer *self, const Statement *statement, const char *keyword)
{
    Printer *printer = &self->printer;
    StatementList rest = statement->otherwise;

    begin(self, statement->source);
    const char *test =
        at_least(printer, print_expression(printer, statement->value, (Layout){0}), BINDS_ARGUMENT);
    write_under(self, text_format(printer->arena, "%s %s:", keyword, test), statement->body);
    if (rest.count == 1 && rest.items[0]->kind == S_IF)
        write_if(self, rest.items[0], "elif");
    else if (rest.count)
        write_under(self, "else:", rest);
}

static void write_kept_loop(Writer *self, const Statement *statement)
{
    Printer *printer = &self->printer;
    const Node *source = statement->loop->node->kids[HEAD];
    const Node *range = statement->loop->range;
    Expr header = {.source = source,
                   .kids = statement->loop->bounds,
                   .slots = {.items = range->kids + 1, .count = statement->loop->bounds.count}};

    write_under(self,
                text_format(printer->arena, "for %s in %s:", index_name(printer, statement->loop),
                            splice_operands(printer, &header, source->span, (Layout){0})),
                statement->body);
}

/* `n > 2`, for range(1, n - 1). */
static const char *entry_test(Printer *printer, const Loop *loop)
{
    Linear span = trip_span(loop), more = {0};

    for (int i = 0; i < span.count; i++)
        if (span.terms[i].factor > 0)
            more = linear_add(more, linear_variable(span.terms[i].variable), span.terms[i].factor);
    const char *left = print_linear(printer, more);
    return text_format(printer->arena, "%s > %s", left,
                       print_linear(printer, linear_add(more, span, -1)));
}

static void write_index(Writer *self, Loop *loop)
{
    Printer *printer = &self->printer;
    const char *indices = print_indices(printer, loop);

    add_line(self, text_format(printer->arena, "%s = %s", index_name(printer, loop), indices));
}

static void write_ends(Writer *self, Loop *loop)
{
    Printer *printer = &self->printer;

    for (int which = 0; which < 2; which++) {
        if (!loop->ends[which].count)
            continue;
        loop->end_names[which] =
            fresh_name(printer->rewrite, printer->nest->root,
                       text_format(printer->arena, "%s_%s", index_name(printer, loop),
                                   which ? "stop" : "start"));
        add_line(self, text_format(printer->arena, "%s = %s", loop->end_names[which],
                                   print_end(printer, loop, which)));
    }
}

/* A bound may be one of NumPy's integers, where an index or a count of passes is Python's. */
static const char *as_python_integer(Printer *printer, Linear form)
{
    const char *text = print_linear(printer, form);

    for (int i = 0; i < form.count; i++) {
        const Node *number = printer->nest->variables.items[form.terms[i].variable].node;
        if (number && !is_size(number) && value_of(number).kinds != K_INT)
            return text_format(printer->arena, "%s(%s)", print_builtin(printer, "int"), text);
    }
    return text;
}

/* What the loop left in the variables that outlive it. */
static void write_last_values(Writer *self)
{
    Printer *printer = &self->printer;
    const Nest *nest = printer->nest;

    vec_each(sums, nest->running)
        add_line(self, text_format(printer->arena, "%s = %s[-1]", (*sums)->name, (*sums)->name));
    vec_each(counter, nest->counters) {
        Linear steps =
            linear_add(linear_constant(0), trip_span(nest->top->loop), llabs(counter->step));
        if (counter->is_needed)
            add_line(self,
                     text_format(printer->arena, "%s %c= %s", counter->name->name,
                                 counter->step > 0 ? '+' : '-', as_python_integer(printer, steps)));
    }
    vec_each(loop, nest->loops) {
        Linear last = (*loop)->descends ? (*loop)->start : linear_shift((*loop)->stop, -1);
        if ((*loop)->is_needed)
            add_line(self, text_format(printer->arena, "%s = %s", (*loop)->name,
                                       as_python_integer(printer, last)));
    }
}

/* The passes of the loops from `statement` to `last`, each of which is all that the one before
 * holds. */
static void write_passes(Writer *self, const Statement *statement, const Statement *last)
{
    for (const Statement *at = statement; at; at = at == last ? NULL : at->body.items[0])
        if (at->loop->index_is_value)
            write_index(self, at->loop);
    write_block(self, last->body);
}

static void write_in_blocks(Writer *self, const Statement *statement, const Statement *last)
{
    Loop *loop = statement->loop;
    Linear start = loop->start, stop = loop->stop;
    Block block = print_blocks(&self->printer);

    add_line(self, block.size);
    const char *outer = open_block(self, block.header);
    add_line(self, block.end);
    loop->start = block.start;
    loop->stop = block.stop;
    write_passes(self, statement, last);
    loop->start = start;
    loop->stop = stop;
    self->indent = outer;
}

/* With the vector loops that are all that it holds. */
static void write_vector_loop(Writer *self, const Statement *statement)
{
    Printer *printer = &self->printer;
    const char *outer = self->indent;
    const Statement *last = statement;
    StringList tests = {0};

    for (;; last = last->body.items[0]) {
        Linear span = trip_span(last->loop);
        write_ends(self, last->loop);
        if (printer->nest->scheme.is_guarded && !(linear_is_constant(span) && span.constant > 0))
            vec_push(printer->arena, &tests, entry_test(printer, last->loop));
        if (last->body.count != 1 || last->body.items[0]->kind != S_LOOP ||
            !last->body.items[0]->loop->is_vector)
            break;
    }
    if (tests.count)
        open_block(
            self, text_format(printer->arena, "if %s:", text_join(printer->arena, tests, " and ")));
    size_t before = self->statements;
    if (is_in_blocks(printer->nest, statement->loop))
        write_in_blocks(self, statement, last);
    else
        write_passes(self, statement, last);
    if (statement == printer->nest->top)
        write_last_values(self);
    if (tests.count && self->statements == before)
        add_line(self, "pass");
    self->indent = outer;
}

static void write_wavefront(Writer *self, const Statement *statement)
{
    StringList lines = print_diagonals(&self->printer);
    const char *outer = open_block(self, lines.items[0]);

    for (size_t i = 1; i < lines.count; i++)
        add_line(self, lines.items[i]);
    write_block(self, statement->body.items[0]->body);
    self->indent = outer;
    write_last_values(self);
}

static void write_statement(Writer *self, const Statement *statement)
{
    if (statement->kind == S_IF) {
        write_if(self, statement, "if");
    } else if (statement->kind == S_STORE && is_running_sum(statement->value)) {
        write_running_sum(self, statement);
    } else if (statement->kind != S_LOOP) {
        write_assignment(self, statement);
    } else {
        begin(self, statement->source);
        if (self->printer.nest->scheme.is_wavefront)
            write_wavefront(self, statement);
        else if (statement->loop->is_vector)
            write_vector_loop(self, statement);
        else
            write_kept_loop(self, statement);
    }
}

static bool warns(const Statement *statement)
{
    return statement->kind <= S_COLLECT &&
           (statement->value->may_warn || (statement->mask && statement->mask->may_warn) ||
            (statement->is_scatter && statement->target->may_warn));
}

static void write_block(Writer *self, StatementList list)
{
    Printer *printer = &self->printer;
    const char *outer = self->indent;

    vec_each(item, list) {
        const Statement *statement = *item;
        if (statement->is_hidden || (statement->kind == S_SET &&
                                     (statement->is_dropped || !statement->target->temp->is_read)))
            continue;
        bool is_between = self->indent != outer && statement->kind <= S_STORE &&
                          item + 1 < list.items + list.count && warns(item[1]);
        bool may_warn = warns(statement) || is_between;
        if (may_warn && self->indent == outer) {
            begin(self, statement->source);
            open_block(self,
                       text_format(printer->arena, "with %s(all=\"ignore\"):",
                                   host_name(printer->rewrite, printer->nest->root, "errstate")));
        } else if (!may_warn) {
            self->indent = outer;
        }
        write_statement(self, statement);
    }
    self->indent = outer;
}

static void write_remainder(Writer *self)
{
    const Nest *nest = self->printer.nest;
    Buffer out = {.arena = nest->arena};

    buffer_puts(&out,
                tree_text(self->tree, (Span){nest->root->span.start,
                                             region_of(nest->root->kids[BODY]->kids[0]).start}));
    vec_each(kept, nest->kept)
        buffer_puts(&out, tree_text(self->tree, region_of((*kept)->source)));
    add_line(self, buffer_text(&out));
}

static void add_lines(Writer *self, StringList lines)
{
    vec_each(line, lines)
        add_line(self, *line);
}

/* What the header computes is computed once. */
static void name_lines(Writer *self)
{
    Printer *printer = &self->printer;

    vec_each(input, printer->nest->inputs) {
        if (!is_line_of_reals((*input)->node))
            continue;
        const char *text = input_text(printer, *input);
        (*input)->name = fresh_name(printer->rewrite, printer->nest->root, "points");
        add_line(self, text_format(printer->arena, "%s = %s", (*input)->name, text));
    }
}

const char *print_nest(Nest *self, Rewrite *rewrite)
{
    const Node *root = self->root;
    Writer writer = {printer_for(self, rewrite),
                     tree_of(root),
                     .indent = indent_of(root),
                     .step = indent_step(root),
                     .newline = newline_near(root),
                     .last_position = root->span.start,
                     .opens_block = true};

    choose_order(&writer.printer);
    while (comment_before(&writer, root->span.start))
        writer.next_comment++;
    if (self->kept.count && self->scheme.moves_after)
        write_remainder(&writer);
    name_lines(&writer);
    add_lines(&writer, print_columns(&writer.printer));
    write_block(&writer, self->statements);
    write_comments(&writer, line_end(writer.tree, statement_end(root)), "");
    add_lines(&writer, print_write_back(&writer.printer, writer.step));
    if (self->kept.count && !self->scheme.moves_after)
        write_remainder(&writer);
    return text_join(self->arena, writer.lines, writer.newline) + strlen(indent_of(root));
}
