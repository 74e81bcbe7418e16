/* Byte-range edits, and text that fits the author's layout. */
#include "rewrite/edit/edits.h"
#include "rewrite/edit/layout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static int open_arena(void **state)
{
    *state = arena_new();
    return 0;
}

static int close_arena(void **state)
{
    arena_free(*state);
    return 0;
}

#define EDITS(...)                                                                                 \
    ((EditList){(Edit[]){__VA_ARGS__}, sizeof((Edit[]){__VA_ARGS__}) / sizeof(Edit), 0})

static void insertions_at_one_place_keep_their_order(void **state)
{
    EditList edits =
        EDITS({.span = {2, 4}, .text = "X"}, {.span = {2, 2}, .text = "1"},
              {.span = {2, 2}, .text = "2"}, {.span = {2, 2}, .text = "0", .trails = true});

    assert_string_equal(edits_apply(*state, bytes_of("abcdef"), edits).data, "ab012Xef");
}

static void edits_conflict_only_when_they_overlap(void **state)
{
    EditList middle = EDITS({.span = {2, 5}, .text = ""}),
             trailing = EDITS({.span = {7, 7}, .text = "", .trails = true});

    (void)state;
    assert_true(edits_conflict(middle, EDITS({.span = {3, 3}, .text = ""})));
    assert_true(edits_conflict(middle, EDITS({.span = {4, 9}, .text = ""})));
    assert_false(
        edits_conflict(middle, EDITS({.span = {5, 9}, .text = ""}, {.span = {2, 2}, .text = ""})));
    assert_true(edits_conflict(trailing, trailing));
}

static void offsets_map_both_ways(void **state)
{
    EditList edits = EDITS({.span = {0, 0}, .text = "123"}, {.span = {2, 4}, .text = "X"});
    uint64_t salt = 0;

    assert_string_equal(edits_apply(*state, bytes_of("abcdef"), edits).data, "123abXef");
    Span moved = edits_forward(edits, (Span){1, 3});
    assert_int_equal(moved.start, 4);
    assert_int_equal(moved.end, 6);
    assert_int_equal(edits_backward(edits, 6, &salt), 4);
    assert_int_equal(salt, 0);
    assert_int_equal(edits_backward(edits, 5, &salt), 2);
    assert_int_not_equal(salt, 0);
}

static Node *last_statement(Arena *arena, const char *text)
{
    Error error;
    Module *module = module_parse(arena, (SourceText){"a.py", bytes_of(text)}, NULL, &error);

    assert_non_null(module);
    Node *body = module->tree->root->kids[0];
    return body->kids[body->count - 1];
}

static void parentheses_are_added_only_where_needed(void **state)
{
    Node *sum = last_statement(*state, "x = a + f(b,\n  c)")->kids[0];
    Node *broken = last_statement(*state, "f(a +\n  ')')")->kids[0]->kids[1];

    assert_string_equal(text_as(sum, BINDS_SUM), "a + f(b,\n  c)");
    assert_string_equal(text_as(sum, BINDS_PRODUCT), "(a + f(b,\n  c))");
    assert_string_equal(text_as(broken, BINDS_ARGUMENT), "(a +\n  ')')");
}

static void layout_is_read_from_the_text(void **state)
{
    Node *loop = last_statement(*state, "x = 1\r\n\r\n# why\r\nfor i in r:\r\n\ta; b  # c\r\n");
    Node *first = loop->kids[BODY]->kids[0], *second = loop->kids[BODY]->kids[1];

    assert_string_equal(newline_near(first), "\r\n");
    assert_string_equal(indent_step(first), "\t");
    assert_int_equal(paragraph_start(loop), 9);
    assert_true(starts_line(first) && !ends_line(first));
    assert_true(!starts_line(second) && ends_line(second));
}

static void an_operator_becomes_a_call_around_its_comments(void **state)
{
    Node *value = last_statement(*state, "x = (a  # one\n     + b)")->kids[0];

    assert_string_equal(call_with_out(value, "add", "x", 0), "add(a,  # one\n    b, out=x)");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_arena, close_arena)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(insertions_at_one_place_keep_their_order),
        TEST(edits_conflict_only_when_they_overlap),
        TEST(offsets_map_both_ways),
        TEST(parentheses_are_added_only_where_needed),
        TEST(layout_is_read_from_the_text),
        TEST(an_operator_becomes_a_call_around_its_comments),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
