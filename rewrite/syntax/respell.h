/* Valid Python that the grammar refuses, in a spelling of the same length that it takes:
 *
 *     def f[T = float](x)         def f[T        ](x)
 *     lazy import a               import      a
 *     except A, B,:               except A, B :
 *     {**d for d in ds}           { *d for d in ds}
 *     x: real[:, :]               x: 1111[:, :]
 *     f"{title:=^40}"             f"{title: ^40}"
 *
 * Nodes take their text from the file, so the new spelling shows only in the shape of the tree. */
#ifndef NUMLIFT_SYNTAX_RESPELL_H
#define NUMLIFT_SYNTAX_RESPELL_H

#include "base/text.h"

Bytes respell(Arena *arena, Bytes text);

#endif
