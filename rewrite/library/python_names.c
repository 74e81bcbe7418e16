#include "rewrite/library/python_names.h"

#include "rewrite/library/api.h"

bool is_builtin_name(const char *name)
{
    return api_in("builtins", name)->id ||
           text_among(name,
                      "bytes id issubclass object ord __import__ __name__ __file__ __doc__") ||
           text_ends_with(name, "Error") || text_ends_with(name, "Exception");
}

bool is_builtin_type(const char *name)
{
    return text_among(name, "list tuple dict set str int float complex");
}

bool is_never_starred(const char *name)
{
    return text_among(name, "range len print float int enumerate zip");
}

bool is_sometimes_numpys(const char *name)
{
    return text_among(name, "min max round bool pow");
}

bool is_shadowed_in_pylab(const char *name)
{
    return text_among(name, "power random fft");
}

bool is_text_method(const char *name)
{
    return text_among(name, "split rsplit splitlines strip lstrip rstrip lower upper casefold "
                            "replace startswith endswith translate findall finditer isalpha "
                            "isdigit isalnum find");
}

ContainerMethod container_method(const char *name)
{
    static const struct {
        const char *names;
        ContainerMethod method;
    } METHODS[] = {
        {"append appendleft add", {.adds = ADDS_FIRST}},
        {"insert", {.adds = ADDS_SECOND}},
        {"setdefault", {ADDS_SECOND, GIVES_ITEM}},
        {"extend", {.adds = ADDS_ITEMS}},
        {"update", {.adds = ADDS_VALUES}},
        {"get pop popleft", {.gives = GIVES_ITEM}},
        {"copy", {.gives = GIVES_COPY}},
        {"values", {.gives = GIVES_VALUES}},
        {"items", {.gives = GIVES_PAIRS}},
    };

    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (text_among(name, METHODS[i].names))
            return METHODS[i].method;
    return (ContainerMethod){0};
}

bool takes_text_apart(const char *name)
{
    return text_among(name, "split splitlines index find count");
}
