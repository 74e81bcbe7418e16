/* What the commands' HTML and Markdown reports share. */
#ifndef NUMLIFT_CLI_REPORTS_PAGE_H
#define NUMLIFT_CLI_REPORTS_PAGE_H

#include "base/text.h"

/* The start of a page that fetches nothing and runs no script. Its style element is left open. */
extern const char PAGE_HEAD[];

/* As one line, in which nothing is markup. */
const char *markdown_escaped(Arena *arena, const char *text);
void markdown_add_fenced(Buffer *out, const char *language, const char *text);

#endif
