/* The most that one file may ask of the analysis. docs/commands.md gives these to users. */
#ifndef NUMLIFT_SYNTAX_LIMITS_H
#define NUMLIFT_SYNTAX_LIMITS_H

enum {
    MAX_SOURCE_MEGABYTES = 8,
    MAX_CONTEXT_MEGABYTES =
        64, /* up to this, a file is still searched for the names that it uses */
    MAX_NOTEBOOK_MEGABYTES = 256, /* with its outputs */
    MAX_NODES = 1500 * 1000,
    MAX_PARSER_MEGABYTES = 320, /* for one function, or all that is outside functions */
    /* Every walk recurses, so this bounds the stack that they need. */
    MAX_DEPTH = 6000,
    /* These two are CPython's own. */
    MAX_BRACKETS = 200,
    MAX_INDENTS = 100,
};

#define TOO_LONG                                                                                   \
    "the file is too large to analyse (over 8 MB of code, or 1.5 million names, numbers and "      \
    "operations): split it, or exclude it"
#define INVALID_SYNTAX                                                                             \
    "invalid syntax, or a form that numlift cannot read: if Python takes the line, write it "      \
    "another way or exclude the file"
#define TOO_DEEP "nested too deeply to analyse: split the statement"

#endif
