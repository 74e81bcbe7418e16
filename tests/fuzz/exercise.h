/* Puts one input through decoding, lowering, the rules, every recipe and editing. The fuzzer and
 * the test of its findings share this. */
#ifndef NUMLIFT_TESTS_FUZZ_EXERCISE_H
#define NUMLIFT_TESTS_FUZZ_EXERCISE_H

#include "assess/finding.h"
#include "recipes/registry.h"
#include "rewrite/source/encoding.h"
#include "rewrite/source/notebook.h"
#include "rewrite/syntax/pieces.h"
#include "tests/fuzz/trees.h"

/* Each of these returns what went wrong, or NULL. */

static inline const char *exercise_parsers(Arena *arena, Bytes text)
{
    Error error;
    const Tree *pieces = tree_parse(arena, text, &error);
    const Tree *whole = tree_parse_whole(arena, text, &error);
    int line = pieces && whole ? line_of_disagreement(pieces, whole) : 0;

    if (line)
        return text_format(arena, "line %d is parsed differently in pieces", line);
    return whole && !pieces ? "it can only be parsed whole" : NULL;
}

static inline const char *exercise_notebook(Arena *arena, const Notebook *notebook, Bytes script)
{
    Error error;
    Bytes raw;

    if (!notebook_write(arena, notebook, script, &raw))
        return "the rewrites do not fit the notebook";
    return notebook_read(arena, "a.ipynb", raw, &error) ? NULL : "the notebook was damaged";
}

/* The text also stands in for a file that imports it, and its size picks the options. */
static inline const char *exercise_engine(Arena *arena, SourceText source, const Notebook *notebook)
{
    static const Observations NONE_YET;
    size_t choice = source.text.size;
    SourceList project = {0};
    PlanOptions options = {.registry = &ALL_RECIPES,
                           .target = (Target)(choice % 3),
                           .check_every = choice % 5 ? 10 : 0,
                           .assume = choice % 7 > 1,
                           .port = choice % 3 != TARGET_NUMPY && choice % 4 == 0,
                           .project = &project,
                           .observations = choice % 11 ? NULL : &NONE_YET};
    Assessment assessment;
    Plan plan;
    Error error;

    for (size_t i = 0; i < recipe_count(); i++)
        options.recipes |= (uint32_t)(options.port || !recipe_info(i)->needs_port) << i;
    source_list_add(arena, &project, source);
    source_list_add(arena, &project,
                    (SourceText){"b.py", bytes_of(text_format(arena, "from a import *\n%s",
                                                              source.text.data))});
    if (!assess_file(arena, source,
                     &(AssessOptions){.target = options.target, .gpus = 2, .project = &project},
                     &assessment, &error))
        return NULL;
    if (!plan_file(arena, source, &options, &plan, &error))
        return text_copy(arena, error.message);
    if (!tree_parse(arena, plan.text, &error))
        return "the rewritten text cannot be parsed";
    return notebook ? exercise_notebook(arena, notebook, plan.text) : NULL;
}

/* Form feeds part the cells of a notebook, so that mutations land in code and not in JSON. */
static inline Bytes as_notebook(Arena *arena, Bytes text)
{
    static const char OPENING[] = "{\"cell_type\": \"code\", \"source\": [\"";
    Buffer out = {.arena = arena};

    buffer_printf(&out, "{\"cells\": [%s", OPENING);
    for (const char *at = text.data + 1; *at; at++) {
        if (*at == '\f')
            buffer_printf(&out, "\"]}, %s", OPENING);
        else if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\')
            buffer_printf(&out, "\\u%04x%s", *at, *at == '\n' ? "\", \"" : "");
        else
            buffer_add(&out, at, 1);
    }
    buffer_puts(&out, "\"]}]}");
    return buffer_bytes(&out);
}

static inline const char *exercise(Arena *arena, Bytes raw)
{
    Encoding encoding;
    Bytes text;
    Error error;

    if (!encoding_decode(arena, "a.py", raw, &encoding, &text, &error))
        return NULL;
    if (text.data[0] == '{' || text.data[0] == '\f') {
        const Notebook *notebook = notebook_read(
            arena, "a.ipynb", text.data[0] == '{' ? text : as_notebook(arena, text), &error);
        return notebook ? exercise_engine(arena,
                                          (SourceText){"a.ipynb", notebook_script(arena, notebook)},
                                          notebook)
                        : NULL;
    }
    const char *problem = exercise_parsers(arena, text);
    return problem ? problem : exercise_engine(arena, (SourceText){"a.py", text}, NULL);
}

#endif
