/* The report for people, before it is set as text, Markdown or HTML. In its sentences, backquotes
 * enclose code. */
#ifndef NUMLIFT_CLI_REPORTS_DOCUMENT_DOCUMENT_H
#define NUMLIFT_CLI_REPORTS_DOCUMENT_DOCUMENT_H

#include "cli/reports/terminal.h"

typedef struct {
    const char *text;
    Style style;
} StyledText;

/* A finding's first line, cut at the ends of its span. It is printable, and has no tabs. */
typedef struct {
    int line; /* as its author counts */
    const char *before, *marked, *after;
} Excerpt;

typedef struct {
    StyledText code;
    const char *label, *message;
    const char *time; /* "34% of the time", or NULL */
    Excerpt excerpt;
    const char *why, *advice; /* NULL when an earlier finding has said the same */
    StyledText fix;           /* its text may be NULL */
} Exhibit;

typedef enum {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_EXHIBIT,
    BLOCK_TABLE,
    BLOCK_STEP,
} BlockKind;

typedef struct {
    BlockKind kind;
    StyledText content;  /* of a heading, paragraph or step */
    const char *command; /* of a step, or NULL */
    const Exhibit *exhibit;
    size_t columns;
    Vec(StyledText) cells; /* of a table, row by row; the first row names the columns */
} Block;

typedef struct {
    Arena *arena;
    StyledText verdict;
    Vec(Block) blocks;
    size_t exhibits;
} Document;

/* The block is valid until the next is added. */
Block *document_add(Document *self, BlockKind kind, Style style, const char *text);
Block *document_last(const Document *self);
/* `names` are those of the columns, separated by bars. Cells go to the last table. */
void document_add_table(Document *self, const char *names);
void document_add_cell(Document *self, Style style, const char *text);

void document_print(const Document *self);
const char *document_markdown(const Document *self);
const char *document_html(const Document *self);

/* Escapes the prose and the code of a sentence, each in its own way. */
const char *sentence_marked_up(Arena *arena, const char *sentence,
                               const char *(*prose)(Arena *, const char *),
                               const char *(*code)(Arena *, const char *));
/* Spaces, and then carets under the marked part. */
const char *excerpt_underline(Arena *arena, Excerpt excerpt);
/* On a terminal. */
size_t text_width(const char *text);

#endif
