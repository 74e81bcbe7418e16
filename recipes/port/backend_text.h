/* The text of a port's backend module. */
#ifndef NUMLIFT_RECIPES_PORT_BACKEND_TEXT_H
#define NUMLIFT_RECIPES_PORT_BACKEND_TEXT_H

#include "rewrite/analysis/source_list.h"
#include "rewrite/library/target.h"

/* The paragraphs that let files import this from it: "", ".zeros", ".linalg.norm" or ".*". */
StringList backend_offers(Arena *arena, const char *rest);

/* How a new one starts. `chooser` is a statement that imports the project's own choice as `np`, or
 * NULL to have ARRAY_BACKEND choose. */
Bytes backend_opening(Arena *arena, Target target, const char *chooser);
/* With those of the paragraphs that it lacks. */
Bytes backend_extended(Arena *arena, Bytes text, StringList paragraphs);

#endif
