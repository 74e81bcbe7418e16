#include "recipes/loops/linear.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { X, Y, Z, VARIABLES, REACH = 4 };

static Linear form(int64_t x, int64_t y, int64_t z, int64_t constant)
{
    Linear result = linear_add(linear_constant(constant), linear_variable(X), x);

    return linear_add(linear_add(result, linear_variable(Y), y), linear_variable(Z), z);
}

static void forms_cancel_and_keep_their_order(void **state)
{
    Linear sum = linear_substitute(form(1, 2, 0, 1), X, form(0, -2, 3, 4));
    int64_t distance;

    (void)state;
    assert_int_equal(sum.count, 1);
    assert_int_equal(linear_factor(sum, Z), 3);
    assert_true(linear_distance(sum, form(0, 0, 3, -1), &distance));
    assert_int_equal(distance, 6);
    assert_int_equal(linear_substitute(form(1, 1, 0, 0), X, linear_variable(Z)).terms[0].variable,
                     Z);
}

static void a_form_that_overflows_proves_nothing(void **state)
{
    Linear huge = linear_add(linear_constant(0), form(0, 0, 0, INT64_C(1) << 40), INT64_C(1) << 40);
    System system = {0};

    (void)state;
    assert_false(linear_is_constant(huge));
    assert_true(system_allows_below(&system, huge, huge));
}

static void odd_is_never_even(void **state)
{
    System system = {0};

    (void)state;
    system_equate(&system, linear_variable(X), form(0, 2, 0, 0));
    assert_true(system_may_hold(&system));
    system_equate(&system, linear_variable(X), form(0, 0, 2, 1));
    assert_false(system_may_hold(&system));
}

static int64_t draw(uint64_t *seed, int64_t reach)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((*seed >> 33) % (uint64_t)(2 * reach + 1)) - reach;
}

static bool holds_at(const System *system, const int64_t *point)
{
    for (int row = 0; row < system->count; row++) {
        Constraint constraint = system->constraints[row];
        int64_t value = constraint.form.constant;
        for (int variable = 0; variable < VARIABLES; variable++)
            value += linear_factor(constraint.form, variable) * point[variable];
        if (constraint.is_equality ? value != 0 : value < 0)
            return false;
    }
    return true;
}

static bool has_solution(const System *system)
{
    for (int64_t x = -REACH; x <= REACH; x++)
        for (int64_t y = -REACH; y <= REACH; y++)
            for (int64_t z = -REACH; z <= REACH; z++)
                if (holds_at(system, (int64_t[]){x, y, z}))
                    return true;
    return false;
}

static void agrees_with_trying_every_point(void **state)
{
    uint64_t seed = 1;
    int empty = 0, proved = 0;

    (void)state;
    for (int trial = 0; trial < 3000; trial++) {
        System system = {0};
        for (int variable = 0; variable < VARIABLES; variable++) {
            system_at_most(&system, linear_constant(-REACH), linear_variable(variable));
            system_at_most(&system, linear_variable(variable), linear_constant(REACH));
        }
        for (int row = 0; row < 4; row++) {
            Linear side = linear_constant(draw(&seed, 8));
            for (int variable = 0; variable < VARIABLES; variable++)
                side = linear_add(side, linear_variable(variable), draw(&seed, 3));
            (row < trial % 3 ? system_equate : system_at_most)(&system, side, linear_constant(0));
        }
        if (has_solution(&system)) {
            assert_true(system_may_hold(&system));
            continue;
        }
        empty++;
        proved += !system_may_hold(&system);
    }
    /* It may miss a proof, since some fractions survive the tightening, but seldom. */
    assert_true(empty > 500 && proved > empty * 8 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_cancel_and_keep_their_order),
        cmocka_unit_test(a_form_that_overflows_proves_nothing),
        cmocka_unit_test(odd_is_never_even),
        cmocka_unit_test(agrees_with_trying_every_point),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
