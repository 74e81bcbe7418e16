/* The verifier as the engine uses it. These run the python3 on PATH, which must have NumPy. */
#include "base/files.h"
#include "verify/verify.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#undef fail
#include <cmocka.h>

typedef struct {
    Arena *arena;
    const char *root, *text;
    Verifier *verifier;
} Fixture;

static int set_up(void **state)
{
    Arena *arena = arena_new();
    Fixture *self = arena_one(arena, Fixture);
    char folder[] = "/tmp/numlift-test-XXXXXX";

    *state = self;
    self->arena = arena;
    self->root = mkdtemp(folder) ? path_real(arena, folder) : NULL;
    return self->root ? chdir(self->root) : -1;
}

static int tear_down(void **state)
{
    Fixture *self = *state;

    if (self->verifier)
        verifier_close(self->verifier);
    tree_remove(self->root);
    arena_free(self->arena);
    return 0;
}

static void open_script(Fixture *self, const char *body)
{
    RunOptions run = {.kind = RUN_SCRIPT,
                      .module = "sim.py",
                      .python = "python3",
                      .backend = TARGET_NUMPY,
                      .rtol = -1,
                      .atol = -1};
    Error error;

    self->text = text_format(self->arena, "import numpy as np\n%s", body);
    assert_true(file_write("sim.py", bytes_of(self->text), &error));
    self->verifier = verifier_open(self->arena, self->root, (Overlay){0}, &run, &error);
    assert_non_null(self->verifier);
}

/* Of the first place where the text stands. */
static Position position_of(const char *text, const char *part)
{
    const char *at = strstr(text, part);
    Position position = {.line = 1};

    assert_non_null(at);
    for (; text < at; text++) {
        position.line += *text == '\n';
        position.column = *text == '\n' ? 0 : position.column + 1;
    }
    position.end_line = position.line;
    position.end_column = position.column + (int)strlen(part);
    return position;
}

static WatchOperand on_entry(const char *expression)
{
    return (WatchOperand){
        .key = expression, .entry = expression, .wants_number = true, .wants_overlap = true};
}

static const Observed *record(Fixture *self, const char *anchor, WatchOperand *operands,
                              size_t count)
{
    Watch watch = {"key", "sim.py", position_of(self->text, anchor),
                   .operands = {operands, count, count}};
    Observations observations = {0};
    Error error;

    if (!verifier_record(self->verifier, (Overlay){0}, (WatchList){&watch, 1, 1}, RECORD_ALL,
                         &observations, &error))
        fail_msg("%s", error.message);
    return map_get(&observations.by_watch, "key");
}

static void entry_operands_are_described(void **state)
{
    Fixture *self = *state;
    WatchOperand operands[] = {
        on_entry("a"),      on_entry("a[:]"),    on_entry("a.T"),     on_entry("b"),
        on_entry("n + 1"),  on_entry("a.shape"), on_entry("box.x"),   on_entry("later"),
        on_entry("masked"), on_entry("rng"),     on_entry("a[0, 0]"),
    };

    open_script(self, "class Box:\n"
                      "    x = property(lambda self: 1 / 0)\n"
                      "a, b, n = np.zeros((2, 3), 'f4'), np.broadcast_to(1, 4), 6\n"
                      "box, masked, rng = Box(), np.ma.zeros(2), np.random.default_rng()\n"
                      "later = 1\n");
    const Observed *observed = record(self, "later = 1", operands, COUNT_OF(operands));
    assert_int_equal(observed->visits.count, 1);
    assert_false(observed->incomplete);
    const Seen *seen = observed->visits.items[0].operands;
    const SeenType types[] = {SEEN_ARRAY, SEEN_ARRAY,     SEEN_ARRAY,       SEEN_ARRAY,
                              SEEN_INT,   SEEN_TUPLE,     SEEN_OPAQUE,      SEEN_NOTHING,
                              SEEN_OTHER, SEEN_GENERATOR, SEEN_NUMPY_SCALAR};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        assert_int_equal(seen[i].type, types[i]);
    assert_string_equal(seen[0].dtype, "float32");
    assert_true(seen[0].writable && seen[0].contiguous && seen[0].row_order);
    assert_int_equal(seen[0].same_view, 1 << 1);
    assert_int_equal(seen[0].overlaps, 1 << 2);
    assert_false(seen[2].contiguous || seen[2].row_order || seen[3].writable || seen[3].overlaps);
    assert_int_equal(seen[2].shape.items[0], 3);
    assert_int_equal(seen[4].numbers.items[0], 7);
    assert_int_equal(seen[5].numbers.count, 2);
}

static void a_visit_is_kept_each_way_that_it_looked(void **state)
{
    Fixture *self = *state;

    open_script(self, "def f(parts):\n"
                      "    for part in parts:\n"
                      "        y = part.copy()\n"
                      "for _ in range(3):\n"
                      "    f([np.ones(2), np.ones(2), np.ones(5)])\n");
    WatchOperand operand = {.key = "copy", .position = position_of(self->text, "part.copy()")};
    const Observed *observed = record(self, "for part", &operand, 1);
    assert_int_equal(observed->visits.count, 2);
    int64_t first = observed->visits.items[0].operands[0].shape.items[0];
    assert_int_equal(first * observed->visits.items[1].operands[0].shape.items[0], 10);
}

static void a_watch_says_when_it_saw_nothing_or_not_all(void **state)
{
    Fixture *self = *state;
    WatchOperand operand = on_entry("n");

    open_script(self, "for n in range(5000):\n"
                      "    a = 1\n"
                      "    if n < 0:\n"
                      "        b = 1\n");
    assert_true(record(self, "a = 1", &operand, 1)->incomplete);
    const Observed *unreached = record(self, "b = 1", &operand, 1);
    assert_int_equal(unreached->visits.count, 0);
    assert_false(unreached->incomplete);
}

/* Of the script with `old` replaced by `new`, on one line. */
static Outcome outcome_of(Fixture *self, const char *old, const char *new, Change change)
{
    const char *at = strstr(self->text, old);
    int line = position_of(self->text, old).line;
    LineRange lines = {line, line};
    Replacement file = {.path = "sim.py",
                        .content =
                            bytes_of(text_format(self->arena, "%.*s%s%s", (int)(at - self->text),
                                                 self->text, new, at + strlen(old)))};
    Verdict verdict;
    Error error;

    change.path = "sim.py";
    change.lines = &lines;
    change.line_count = 1;
    if (!verifier_compare(self->verifier, (Overlay){&file, 1, 1}, (ChangeList){&change, 1, 1}, NULL,
                          &verdict, &error))
        fail_msg("%s", error.message);
    assert_int_equal(verdict.changes.count, 1);
    return verdict.changes.items[0].outcome;
}

static void a_change_is_held_to_what_it_claims(void **state)
{
    Fixture *self = *state;
    const char *dead[] = {"spare"};
    Change thins = {.thins_output = true}, frees = {.dead_names = {dead, 1, 1}};

    open_script(self, "u = np.linspace(1, 2, 99)\n"
                      "for n in range(4):\n"
                      "    u = u / 3; spare = 0\n"
                      "    if True: print(n, u[5])\n");
    assert_int_equal(outcome_of(self, "/ 3", "* (1 / 3)", (Change){0}), CLOSE);
    assert_int_equal(outcome_of(self, "/ 3", "* (1 / 3)", (Change){.same_bits = true}), DIFFERENT);
    assert_int_equal(outcome_of(self, "spare = 0", "spare = 1", (Change){0}), DIFFERENT);
    assert_int_equal(outcome_of(self, "spare = 0", "spare = 1", frees), IDENTICAL);
    assert_int_equal(outcome_of(self, "True", "n % 2", (Change){0}), DIFFERENT);
    assert_int_equal(outcome_of(self, "True", "n % 2", thins), IDENTICAL);
    assert_int_equal(outcome_of(self, "u[5]", "u[6]", thins), DIFFERENT);
}

/* The probe's judge starts this program again, as it would numlift, for the compare kernels. */
int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(entry_operands_are_described, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_visit_is_kept_each_way_that_it_looked, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_watch_says_when_it_saw_nothing_or_not_all, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_change_is_held_to_what_it_claims, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
