/* Parsing by functions and phrases must give the tree that the grammar gives for the whole text. */
#include "rewrite/syntax/phrases.h"
#include "rewrite/syntax/pieces.h"
#include "tests/fuzz/trees.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Were these left to the grammar, the trees would be right and numlift slow. */
static const char *const COMMON[] = {
    "import numpy as np\nfrom ..linalg import norm as size, solve\n",
    "u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1]) - f(x, k=1e-3).T\n",
    "for i, row in enumerate(a):\n    if row.any() and not done:\n        n += 1\n"
    "    elif i > 10:\n        break\n    else:\n        continue\n",
    "with open(path) as f, lock:\n    data = [float(x) for x in f if x]  # a comment\n",
    "try:\n    x = a @ b\nexcept (TypeError, ValueError) as error:\n    raise Bad('x') from "
    "error\n",
};

static const char *const TRICKY[] = {
    "x = (a)[0], (b), (c, d), ((e))\n(y) = (z).w = 1\n",
    "x: list[int] = []\ny: 'a'[0]\n",
    "f = lambda a, *b, c=1, **d: a if b else (c := d)\n",
    "print(a, *b, **c); del a[0], b.c; v0 = v1.v2\n",
    "x = 1 .real + 1.e5 + 0x1f + 1_000j + .5\n",
    "s = 'a' \"b\" f'{c!r:>{d}}'\n",
    "with (a as b, c as d):\n    pass\nwith (a, b) as c:\n    pass\n",
    "match x:\n    case [a, b] if a:\n        pass\nmatch = type(x).y = 1\n",
    "@a.b(c)\nclass D(E, f=G):\n    @property\n    def h(self, i: int = 1) -> None: return\n",
    "x = a \\\n    + b\r\nwhile x: x -= 1; y = x\r\n",
};

/* Each has the name `kept` once, which must be in the tree. */
static const char *const NEWER_THAN_THE_GRAMMAR[] = {
    "def f[T = float](x: list[T], y=kept): pass\n",
    "class A[\n T: (int, str) = int, # c\n *Ts = *tuple[int],\n **P = [int],\n](kept): pass\n",
    "type X[T = int] = kept[T]\n",
    "try: pass\nexcept A, kept: pass\nexcept B, C,: pass\n",
    "x = t'{a!r:>{kept}}' rt'\\d{b}'\n",
    "x = f'{kept:=^40} {(y := 1):=+8.2f} {d['k']:=8d}'\n",
    "lazy import kept\nlazy from a import b\nlazy = 1\n",
    "x = {**kept for a in b}, {**a, **b}, [*a for a in b]\n",
    "def f(x: kept[:, ::1], y: a[b][c]) -> None | a[:]:\n    if x: return[y[1:]]\n",
};

static const char FUNCTIONS_IN_CLAUSES[] = "try:\n    def a(): return 1\n"
                                           "except E:\n    def b(): return 2\n"
                                           "else:\n    def c(): return 3\n"
                                           "finally:\n    def d(): return 4\n"
                                           "def e(): return 5\n";

static const Tree *agreed_tree(Arena *arena, const char *text)
{
    Error error;
    const Tree *pieces = tree_parse(arena, bytes_of(text), &error);
    const Tree *whole = tree_parse_whole(arena, bytes_of(text), &error);

    if (!pieces || !whole || line_of_disagreement(pieces, whole))
        fail_msg("parsed differently in pieces:\n%s", text);
    return pieces;
}

static void test_common_statements_are_read_by_phrases(void **state)
{
    Arena *arena = arena_new();

    (void)state;
    for (size_t i = 0; i < COUNT_OF(COMMON); i++) {
        Outline outline = outline_of(arena, bytes_of(COMMON[i]));
        Excerpt excerpt = outline_excerpt(arena, &outline, bytes_of(COMMON[i]), NULL);
        if (!phrases_parse(arena, &excerpt))
            fail_msg("left to the grammar:\n%s", COMMON[i]);
        agreed_tree(arena, COMMON[i]);
    }
    arena_free(arena);
}

static void test_forms_that_depend_on_their_context_agree(void **state)
{
    Arena *arena = arena_new();

    (void)state;
    for (size_t i = 0; i < COUNT_OF(TRICKY); i++)
        agreed_tree(arena, TRICKY[i]);
    arena_free(arena);
}

static void test_python_that_is_newer_than_the_grammar_is_read(void **state)
{
    Arena *arena = arena_new();

    (void)state;
    for (size_t i = 0; i < COUNT_OF(NEWER_THAN_THE_GRAMMAR); i++) {
        const Tree *tree = agreed_tree(arena, NEWER_THAN_THE_GRAMMAR[i]);
        size_t found = 0;
        vec_each(node, tree->nodes)
            found += (*node)->kind == N_NAME && text_equal((*node)->name, "kept");
        assert_int_equal(found, 1);
    }
    arena_free(arena);
}

static void test_every_clause_of_a_try_keeps_its_functions(void **state)
{
    Arena *arena = arena_new();
    const Tree *tree = agreed_tree(arena, FUNCTIONS_IN_CLAUSES);
    size_t functions = 0;

    (void)state;
    vec_each(node, tree->nodes)
        functions += (*node)->kind == N_FUNCTION;
    assert_int_equal(functions, 5);
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_common_statements_are_read_by_phrases),
        cmocka_unit_test(test_forms_that_depend_on_their_context_agree),
        cmocka_unit_test(test_python_that_is_newer_than_the_grammar_is_read),
        cmocka_unit_test(test_every_clause_of_a_try_keeps_its_functions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
