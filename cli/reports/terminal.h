/* Everything that reaches the user: colour, messages, progress and JSON.
 * Results go to stdout; progress and messages go to stderr. */
#ifndef NUMLIFT_CLI_REPORTS_TERMINAL_H
#define NUMLIFT_CLI_REPORTS_TERMINAL_H

#include "cli/options/options.h"
#include "verify/messages.h"
#include "verify/outlook.h"

#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_PLACE, /* a file and line, or something to type */
} Style;

void terminal_start(const Options *options);
/* Flushes stdout. A result that could not be written turns `status` into a failure. */
int terminal_finish(int status);

/* Like fprintf, in colour where the stream takes it. Clears any progress line first. */
void terminal_print(FILE *stream, Style style, const char *format, ...) PRINTF_LIKE(3);
void terminal_write(FILE *stream, Style style, Bytes bytes);
bool terminal_has_color(FILE *stream);
/* Whether whoever reads stderr has stdout before them too. */
bool terminal_joins_streams(void);
Style outcome_style(Outcome outcome);

/* A line on stderr, headed "note:" or "warning:". */
void terminal_note(const char *format, ...) PRINTF_LIKE(1);
void terminal_warning(const char *format, ...) PRINTF_LIKE(1);

/* Reports why the command stops, and returns STATUS_BAD_INPUT. With --format json, stdout also
 * gets {"schema": 1, "command": ..., "error": ...}. */
int terminal_fail(const Error *error);

/* Fits RunOptions.progress. A terminal gets one line that is
 * redrawn; anything else gets a line for each run. */
void terminal_progress(const RunProgress *progress);

/* A new object that holds "schema" and "command", for terminal_print_json. */
json_t *terminal_json_result(void);
/* Prints the value on stdout, and releases it. */
void terminal_print_json(json_t *result);

#endif
