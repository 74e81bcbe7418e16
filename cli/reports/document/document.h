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
    bool is_terse;            /* on a terminal it gets no carets, and no space around it */
} Exhibit;

/* A place in the user's code, and what there is to say of it. */
typedef struct {
    const char *place, *code, *message; /* `code` may be NULL */
    StyledText tag;                     /* its text may be NULL */
    Vec(StyledText) details;
} Listing;

/* What each format draws in its own way, already escaped. A format leaves out a NULL. */
typedef struct {
    const char *text, *markdown, *html;
} Figure;

typedef enum {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_EXHIBIT,
    BLOCK_TABLE,
    BLOCK_STEP,
    BLOCK_LISTING,
    BLOCK_LINES, /* set as they are, since they quote the user's program */
    BLOCK_FIGURE,
} BlockKind;

typedef struct {
    BlockKind kind;
    StyledText content;  /* of a heading, paragraph or step */
    const char *command; /* of a step, or NULL */
    const Exhibit *exhibit;
    const Listing *listing;
    Figure figure;
    bool stands_apart; /* in text, it follows an empty line */
    bool is_folded;    /* of a heading: on a page, its section opens at a click */
    size_t columns;
    Vec(StyledText) cells; /* of a table, row by row; the first row names the columns */
} Block;

typedef struct {
    Arena *arena;
    const char *command; /* "check" */
    const char *credit;  /* a sentence for the foot of a page, or NULL */
    StyledText verdict;
    Vec(Block) blocks;
} Document;

/* The block is valid until the next is added. */
Block *document_add(Document *self, BlockKind kind, Style style, const char *text);
Block *document_last(const Document *self);
/* `names` are those of the columns, separated by bars. Cells go to the last table. */
void document_add_table(Document *self, const char *names);
void document_add_cell(Document *self, Style style, const char *text);

/* Beyond `most` lines, one says how many are left out: at the end, or with `keeps_end` before it.
 */
void document_add_lines(Document *self, StringList lines, size_t most, bool keeps_end);
void document_add_step(Document *self, const char *purpose, const char *command);

/* Without the verdict. */
void document_print_blocks(const Document *self, FILE *stream);
/* How many lines that takes on the terminal, or on one of the usual width. */
size_t document_height(const Document *self, FILE *stream);
const char *document_markdown(const Document *self);
const char *document_html(const Document *self);

/* Whether that block is the last of a folded section. */
bool document_ends_fold(const Document *self, size_t place);
/* Escapes the prose and the code of a sentence, each in its own way. */
const char *sentence_marked_up(Arena *arena, const char *sentence,
                               const char *(*prose)(Arena *, const char *),
                               const char *(*code)(Arena *, const char *));
/* Spaces, and then carets under the marked part. */
const char *excerpt_underline(Arena *arena, Excerpt excerpt);
/* On a terminal. */
size_t text_width(const char *text);

#endif
