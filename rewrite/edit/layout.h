/* How the author laid the text out, and new text that fits in with it. */
#ifndef NUMLIFT_EDIT_LAYOUT_H
#define NUMLIFT_EDIT_LAYOUT_H

#include "rewrite/analysis/module.h"

/* How tightly an expression binds, from loosest to tightest. */
typedef enum {
    BINDS_TUPLE,
    BINDS_ARGUMENT, /* anything that may stand between commas */
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_UNARY,
    BINDS_POWER,
    BINDS_ATOM,
} Precedence;

Precedence precedence_of(const Node *expression);
/* Its text, in parentheses if it binds less tightly than `needed` or could not span its lines. */
const char *text_as(const Node *expression, Precedence needed);
/* On one line and without comments, for a message. Long ones are cut short. */
const char *brief_text(const Node *node);

/* Where a statement's last token ends. */
uint32_t statement_end(const Node *statement);
/* The offset of the line break at or after `offset`, or the end of the text. */
uint32_t line_end(const Tree *tree, uint32_t offset);
uint32_t next_line_start(const Tree *tree, uint32_t offset);
/* The line break in use around the node. */
const char *newline_near(const Node *node);
int column_of(const Tree *tree, uint32_t offset);

bool starts_line(const Node *statement);
bool ends_line(const Node *statement);
/* The indentation of the line on which the node starts. */
const char *indent_of(const Node *node);
/* What the author adds for one more level, there. */
const char *indent_step(const Node *node);
/* The start of the statement's line, or of the comment lines that introduce it. */
uint32_t paragraph_start(const Node *statement);

/* The comment after a statement that has its line to itself, with the blanks before it; or "". */
const char *trailing_comment(const Node *statement);
/* A statement's text, to start at another column. */
const char *moved_text(const Node *statement, int column);

/* Whether a string in it spans lines, so that indenting those would change it. */
bool has_multiline_string(const Node *node);
/* Text from `node` with all lines but the first moved sideways, where that is safe. */
const char *shift_lines(const Node *node, const char *text, int columns);

/* An operator expression or a call as `function(operands, out=out)`, to start at `column`. The
 * author's line breaks and comments stay between the operands. A call keeps its own function. */
const char *call_with_out(const Node *operation, const char *function, const char *out, int column);

#endif
