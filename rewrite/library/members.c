#include "rewrite/library/members.h"

#include "rewrite/library/api.h"

#include <math.h>

static const struct {
    const char *name;
    unsigned traits;
} ATTRIBUTES[] = {
    {"shape", MEMBER_DESCRIBES | MEMBER_LENGTHS | MEMBER_ALTERS | MEMBER_MARKS_ARRAY},
    {"size", MEMBER_DESCRIBES | MEMBER_COUNTS | MEMBER_LENGTHS},
    {"ndim", MEMBER_DESCRIBES | MEMBER_COUNTS | MEMBER_MARKS_ARRAY},
    {"dtype", MEMBER_DESCRIBES | MEMBER_ALTERS | MEMBER_MARKS_ARRAY},
    {"itemsize", MEMBER_DESCRIBES | MEMBER_COUNTS},
    {"nbytes", MEMBER_DESCRIBES | MEMBER_COUNTS | MEMBER_LENGTHS},
    {"T", MEMBER_VIEWS | MEMBER_TRANSPOSES},
    {"mT", MEMBER_VIEWS | MEMBER_TRANSPOSES},
    {"real", MEMBER_VIEWS | MEMBER_PART},
    {"imag", MEMBER_VIEWS | MEMBER_PART},
    {"flat", MEMBER_VIEWS | MEMBER_MARKS_ARRAY},
    {"strides", MEMBER_LAYOUT | MEMBER_ALTERS},
    {"flags", MEMBER_LAYOUT},
    {"ctypes", MEMBER_LAYOUT},
};

static const struct {
    const char *names;
    double value;
} CONSTANTS[] = {
    {"numpy.pi math.pi", M_PI},       {"numpy.e math.e", M_E},     {"math.tau", 2 * M_PI},
    {"numpy.inf math.inf", INFINITY}, {"numpy.nan math.nan", NAN},
};

unsigned member_traits(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++)
        if (text_equal(name, ATTRIBUTES[i].name))
            return ATTRIBUTES[i].traits;
    return 0;
}

const char *member_at(size_t place)
{
    return place < COUNT_OF(ATTRIBUTES) ? ATTRIBUTES[place].name : NULL;
}

bool is_array_member(const char *name)
{
    const char *owner;
    const Api *method = api_method(name, &owner);

    return (member_traits(name) & (MEMBER_DESCRIBES | MEMBER_VIEWS)) ||
           (text_equal(owner, "array") && api_is_complete(method));
}

const double *constant_named(const char *dotted)
{
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++)
        if (text_among(dotted, CONSTANTS[i].names))
            return &CONSTANTS[i].value;
    return NULL;
}
