/* The report for people, before it is set as text, Markdown or HTML. In its sentences, backquotes
 * enclose code. */
#ifndef NUMLIFT_CLI_REPORTS_CHECK_DOCUMENT_H
#define NUMLIFT_CLI_REPORTS_CHECK_DOCUMENT_H

#include "cli/reports/check/wording.h"
#include "cli/reports/terminal.h"

typedef struct {
    const char *text;
    Style style;
} StyledText;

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

/* `most` is how many findings a section lists, or modules the table, unless `verbose`. */
Document document_of(const Inspection *inspection, size_t most, bool verbose);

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
