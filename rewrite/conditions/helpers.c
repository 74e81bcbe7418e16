#include "rewrite/conditions/helpers.h"

#include "rewrite/syntax/tree.h"

/* `$name` is NumPy's, `@name` a builtin and `&1` a helper by its number. They use loops, since
 * `from numpy import *` hides `all` and `any` behind functions that take no generator. */

#define LENIENT_HEAD                                                                               \
    "def &1():  " GUARD_MARK "\n"                                                                  \
    "\t\"\"\"Whether floating-point errors are not set to raise.\"\"\"\n"

#define NUMBER_HEAD                                                                                \
    "def &3(*values, kind=None):  " GUARD_MARK "\n"                                                \
    "\t\"\"\"Whether these are ordinary ints or floats, far from overflowing.\"\"\"\n"             \
    "\tfor value in values:\n"

#define NUMBER_TESTS                                                                               \
    "\t\twhole = @type(value) in (@int, $int64) and kind is not @float\n"                          \
    "\t\treal = @type(value) in (@float, $float64) and kind is not @int\n"                         \
    "\t\tif not (whole and -(2**40) <= value <= 2**40 or real and -1e50 <= value <= 1e50):\n"      \
    "\t\t\treturn False\n"                                                                         \
    "\treturn True\n"

/* On a device, what was a NumPy scalar is an array with no axes. */
#define DEVICE_NUMBER                                                                              \
    NUMBER_HEAD "\t\tif @type(value) is $ndarray and not value.ndim:\n"                            \
                "\t\t\tvalue = value.dtype.type(value.item())\n" NUMBER_TESTS

#define WRITABLE_HEAD                                                                              \
    "def &4(array, apart_from=()):  " GUARD_MARK "\n"                                              \
    "\t\"\"\"Whether a store to one element would change no other, here or in "                    \
    "`apart_from`.\"\"\"\n"

#define NO_SELF_OVERLAP(first)                                                                     \
    "\tif " first "not array.flags.c_contiguous:\n"                                                \
    "\t\treach, steps = array.itemsize, [s if s > 0 else -s for s in array.strides]\n"             \
    "\t\tfor step, length in @sorted(@zip(steps, array.shape)):\n"                                 \
    "\t\t\tif length > 1 and step < reach:\n"                                                      \
    "\t\t\t\treturn False\n"                                                                       \
    "\t\t\treach += step * (length - 1)\n"

#define APART_UNLESS(test, rest)                                                                   \
    "\tfor other in apart_from:\n"                                                                 \
    "\t\tif " test ":\n"                                                                           \
    "\t\t\treturn False\n"                                                                         \
    "\treturn " rest "\n"

#define DEFINED_HEAD                                                                               \
    "def &6(function, name):  " GUARD_MARK "\n"                                                    \
    "\t\"\"\"Whether it is still the function of that name in this file.\"\"\"\n"

#define DEFINED_TESTS                                                                              \
    "\tis_ours = @getattr(function, \"__globals__\", None) is &6.__globals__\n"                    \
    "\treturn is_ours and function.__code__.co_name == name\n"

static const char *const ON_NUMPY[] = {
    [GUARD_LENIENT] = LENIENT_HEAD "\treturn \"raise\" not in $geterr().values()\n",
    [GUARD_PLAIN] =
        "def &2(*arrays, ndim=None, dtype=None):  " GUARD_MARK "\n"
        "\t\"\"\"Whether these are ordinary arrays, with that many axes and that dtype.\"\"\"\n"
        "\tfor array in arrays:\n"
        "\t\tif @type(array) is not $ndarray or not array.ndim:\n"
        "\t\t\treturn False\n"
        "\t\tif ndim not in (None, array.ndim) or dtype not in (None, array.dtype):\n"
        "\t\t\treturn False\n"
        "\t\tif not array.size and @getattr(array, \"base\", None) is not None:\n"
        "\t\t\treturn False  # an empty view has an order that its flags do not show\n"
        "\treturn &1()\n",
    [GUARD_NUMBER] = NUMBER_HEAD NUMBER_TESTS,
    [GUARD_WRITABLE] = WRITABLE_HEAD NO_SELF_OVERLAP("")
        APART_UNLESS("$may_share_memory(array, other, max_work=1000)", "array.flags.writeable"),
    [GUARD_STORED] =
        "def &5(owner, *names):  " GUARD_MARK "\n"
        "\t\"\"\"Whether these attributes exist, and run no code when they are read.\"\"\"\n"
        "\tfor name in names:\n"
        "\t\tshared = @getattr(@type(owner), name, owner)\n"
        "\t\tif shared is owner:\n"
        "\t\t\tif name not in @getattr(owner, \"__dict__\", ()):\n"
        "\t\t\t\treturn False\n"
        "\t\telif @type(shared).__name__ in (\"member_descriptor\", \"_tuplegetter\"):\n"
        "\t\t\tif not @hasattr(owner, name):\n"
        "\t\t\t\treturn False\n"
        "\t\telif @hasattr(shared, \"__get__\"):\n"
        "\t\t\treturn False\n"
        "\treturn not @hasattr(@type(owner).__getattribute__, \"__code__\")\n",
    [GUARD_DEFINED] = DEFINED_HEAD DEFINED_TESTS,
    [GUARD_RECORDS] =
        "def &7(items, /, *methods, **fields):  " GUARD_MARK "\n"
        "\t\"\"\"Whether these are distinct objects of one class, with this file's methods and "
        "plain fields.\"\"\"\n"
        "\tif @type(items) not in (@list, @tuple) or @len(@set(@map(@type, items))) != 1:\n"
        "\t\treturn False\n"
        "\tshared = {}\n"
        "\tfor base in @type(items[0]).__mro__[::-1]:\n"
        "\t\tshared.update(@vars(base))\n"
        "\tfor name in (\"__getattribute__\", \"__getattr__\", \"__setattr__\"):\n"
        "\t\tif shared.get(name) is not @vars(@object).get(name):\n"
        "\t\t\treturn False\n"
        "\tstates = @list(@map(@vars, items)) if \"__dict__\" in shared else []\n"
        "\tfor name in methods:\n"
        "\t\tmethod = shared.get(name)\n"
        "\t\tif @type(method) is not @type(&7) or method.__globals__ is not &7.__globals__:\n"
        "\t\t\treturn False\n"
        "\t\tif method.__code__.co_name != name or True in [name in state for state in states]:\n"
        "\t\t\treturn False\n"
        "\tfor name, types in fields.items():\n"
        "\t\theld = shared.get(name)\n"
        "\t\tis_slot = @type(held).__name__ == \"member_descriptor\" and held.__name__ == name\n"
        "\t\tif is_slot and \"__slots__\" in @vars(held.__objclass__):\n"
        "\t\t\tvalues = [@getattr(item, name, None) for item in items]\n"
        "\t\telif states and not @hasattr(held, \"__get__\") and not @hasattr(held, \"__set__\"):\n"
        "\t\t\tvalues = [state.get(name) for state in states]\n"
        "\t\telse:\n"
        "\t\t\treturn False\n"
        "\t\tif not @set(@map(@type, values)) <= types:\n"
        "\t\t\treturn False\n"
        "\treturn @len(@set(@map(@id, states or items))) == @len(items)\n",
    [GUARD_VECTORS] =
        "def &8(items, *fields, apart_from=()):  " GUARD_MARK "\n"
        "\t\"\"\"Whether each field holds float vectors of one length, which have their memory to "
        "themselves.\"\"\"\n"
        "\towners = @set()\n"
        "\tfor name in fields:\n"
        "\t\tvectors = [@getattr(item, name) for item in items]\n"
        "\t\towners.update(@map(@id, vectors))\n"
        "\t\tfor v in vectors:\n"
        "\t\t\tif v.ndim != 1 or v.shape != vectors[0].shape or v.dtype != @float:\n"
        "\t\t\t\treturn False\n"
        "\t\t\tif not (@getattr(v.flags, \"carray\", False) and v.flags.owndata):\n"
        "\t\t\t\treturn False\n"
        "\tfor other in apart_from:\n"
        "\t\towner = other if other.base is None else other.base\n"
        "\t\tif @type(owner) is not $ndarray or not owner.flags.owndata or @id(owner) in owners:\n"
        "\t\t\treturn False\n"
        "\treturn @len(owners) == @len(items) * @len(fields)\n",
};

/* A port may run on NumPy too. Neither runtime traps floating-point errors. */
#define DEVICE_LENIENT                                                                             \
    LENIENT_HEAD "\treturn $ndarray.__module__ != \"numpy\" or \"raise\" not in "                  \
                 "$geterr().values()\n"

#define DEVICE_DEFINED                                                                             \
    DEFINED_HEAD "\tif @getattr(@getattr(function, \"__code__\", None), \"co_name\", 0) == "       \
                 "\"on_either_side\":\n"                                                           \
                 "\t\tfunction = function.__wrapped__\n" DEFINED_TESTS

static const char *const ON_CUPY[GUARD_HELPER_COUNT] = {
    [GUARD_LENIENT] = DEVICE_LENIENT,
    [GUARD_NUMBER] = DEVICE_NUMBER,
    [GUARD_WRITABLE] = WRITABLE_HEAD NO_SELF_OVERLAP("")
        APART_UNLESS("@type(other) is $ndarray and $may_share_memory(array, other)",
                     "@getattr(array.flags, \"writeable\", True)"),
    [GUARD_DEFINED] = DEVICE_DEFINED,
};

/* It has no may_share_memory, and no strides without a copy to the host. */
static const char *const ON_CUPYNUMERIC[GUARD_HELPER_COUNT] = {
    [GUARD_LENIENT] = DEVICE_LENIENT,
    [GUARD_NUMBER] = DEVICE_NUMBER,
    [GUARD_WRITABLE] = WRITABLE_HEAD
    "\tstore = @getattr(array, \"_thunk\", None)\n" NO_SELF_OVERLAP("store is None and ")
        APART_UNLESS("@type(other) is $ndarray and (\n"
                     "\t\t\t$may_share_memory(array, other) if store is None else "
                     "store.base.overlaps(other._thunk.base)\n\t\t)",
                     "array.flags.writeable"),
    [GUARD_DEFINED] = DEVICE_DEFINED,
};

static const char *template_of(GuardHelper helper, Target runtime)
{
    const char *own = runtime == TARGET_CUPY          ? ON_CUPY[helper]
                      : runtime == TARGET_CUPYNUMERIC ? ON_CUPYNUMERIC[helper]
                                                      : NULL;

    return own ? own : ON_NUMPY[helper];
}

const char *guard_helper_text(GuardHelper helper, Target runtime, const Spelling *spelling)
{
    Buffer out = {.arena = spelling->arena};

    for (const char *at = template_of(helper, runtime); *at;) {
        size_t size = strcspn(at, "$@&");
        buffer_add(&out, at, size);
        at += size;
        if (!*at)
            break;
        char sign = *at++;
        for (size = 0; is_word_byte(at[size]); size++)
            continue;
        const char *word = text_slice(spelling->arena, at, size);
        const char *spelt = sign == '$'   ? spelling->numpy(spelling->data, word)
                            : sign == '@' ? spelling->builtin(spelling->data, word)
                                          : spelling->helper(spelling->data, *word - '0');
        if (!spelt)
            return NULL;
        buffer_puts(&out, spelt);
        at += size;
    }
    return buffer_text(&out);
}
