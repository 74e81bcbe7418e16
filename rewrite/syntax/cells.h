/* A notebook is analysed and run as one script, in which comments mark what is not plain Python:
 *
 *     # %% numlift: cell 2
 *     # %% numlift: kept                                for %%time
 *     u = solve(u)  # %% numlift: kept                  for %time u = solve(u)
 *     __magic__("!echo {u}")  # %% numlift: kept
 *     __magic__("%%bash", "ls")  # %% numlift: cell 3   for a cell that is not analysed
 *
 * No edit may touch a marked line. */
#ifndef NUMLIFT_SYNTAX_CELLS_H
#define NUMLIFT_SYNTAX_CELLS_H

#include "rewrite/syntax/tree.h"

#define MARK "# %% numlift: "
#define CELL_MARK MARK "cell "
#define KEPT_MARK MARK "kept"
#define MAGIC_FUNCTION "__magic__"

/* Cells count from 1, Markdown included. The cell is 0 in a file that has none. */
typedef struct {
    int cell, line;
} Place;

bool path_is_notebook(const char *path);

/* Where a line of a notebook's script is. */
Place script_place(Bytes script, int line);
/* Turns each `lead`N into a place: "line 9" into "cell 2, line 1", "a.ipynb:9" into
 * "a.ipynb:cell 2:1". */
const char *script_relabel(Arena *arena, Bytes script, const char *lead, const char *text);

/* Whether one cell ends and another starts between two offsets. */
bool cell_starts_within(const Tree *tree, Span span);
/* Whether replacing the span would change or remove a marked line, its indentation aside. */
bool touches_marked_line(const Tree *tree, Span span);
/* The first line's start from `offset` on at which a cell could take a new line: not in a cell that
 * is not analysed, nor above a cell magic. Any other offset stays as it is. */
uint32_t offset_within_cell(const Tree *tree, uint32_t offset);
bool is_magic_call(const Node *node);

#endif
