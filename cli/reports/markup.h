/* Text made safe to stand in XML or HTML. */
#ifndef NUMLIFT_CLI_REPORTS_MARKUP_H
#define NUMLIFT_CLI_REPORTS_MARKUP_H

#include "base/text.h"

/* Valid UTF-8, without the control characters that XML forbids. */
const char *markup_printable(Arena *arena, const char *text);
/* The same, escaped for an element or a quoted attribute. */
const char *markup_escaped(Arena *arena, const char *text);

#endif
