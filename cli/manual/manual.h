/* The man page and the shells' completions, which the build writes from the tables in flags.c. */
#ifndef NUMLIFT_CLI_MANUAL_MANUAL_H
#define NUMLIFT_CLI_MANUAL_MANUAL_H

#include "cli/options/flags.h"

void write_man_page(Buffer *out);
void write_bash_completions(Buffer *out);
void write_zsh_completions(Buffer *out);
void write_fish_completions(Buffer *out);

typedef enum {
    OFFER_NOTHING,
    OFFER_WORDS,
    OFFER_LIST, /* of words, with commas between */
    OFFER_FILES,
    OFFER_REVISIONS, /* or files */
    OFFER_PROGRAMS,
} OfferKind;

/* What a shell may put in one place. */
typedef struct {
    OfferKind kind;
    const char *words; /* space-separated */
} Offer;

typedef Vec(const Flag *) FlagList;

FlagList flags_of(Arena *arena, Command command);
Offer offer_for_value(Arena *arena, Command command, const Flag *flag);
Offer offer_for_operand(Arena *arena, Command command);

/* With each of the `special` characters behind a backslash. */
const char *text_escaped(Arena *arena, const char *text, const char *special);

#endif
