#include "recipes/port/backend_text.h"

#include "rewrite/analysis/backend_imports.h"
#include "rewrite/analysis/location/analysis.h"

#define IMPORTS_END                                                                                \
    "\n"                                                                                           \
    "import numpy as host_np\n"

#define SETTINGS "\n" DEVICE_FLAG " = True\n" BACKEND_MARK "\"%s\"\n"

static const char CHOICE[] =
    "_choice = os.environ.get(\"ARRAY_BACKEND\")\n"
    "if not _choice and not importlib.util.find_spec(_TARGET):\n"
    "    logging.getLogger(__name__).warning(\n"
    "        \"%s is not installed, so NumPy is used. ARRAY_BACKEND=numpy hides this.\", _TARGET\n"
    "    )\n"
    "    _choice = \"numpy\"\n"
    "_choice = _choice or _TARGET\n"
    "\n"
    "if _choice == \"cupy\":\n"
    "    import cupy as np\n"
    "elif _choice == \"cupynumeric\":\n"
    "    _states = getstate(), host_np.random.get_state()\n"
    "    import cupynumeric as np\n"
    "    from legate.core import get_legate_runtime\n"
    "\n"
    "    # That has set constant seeds, which only a run on several ranks needs.\n"
    "    if get_legate_runtime().node_count == 1:\n"
    "        setstate(_states[0])\n"
    "        host_np.random.set_state(_states[1])\n"
    "elif _choice == \"numpy\":\n"
    "    np = host_np\n"
    "else:\n"
    "    raise ValueError(f\"ARRAY_BACKEND is {_choice!r}: set it to numpy, cupy or "
    "cupynumeric\")\n";

Bytes backend_opening(Arena *arena, Target target, const char *chooser)
{
    const char *package = target_package(target);

    if (chooser)
        return bytes_of(
            text_format(arena,
                        "\"\"\"Helpers for the array package that the project chooses, in place of "
                        "ARRAY_BACKEND.\"\"\"\n\nimport sys\n" IMPORTS_END "\n%s\n" SETTINGS,
                        chooser, package));
    return bytes_of(text_format(
        arena,
        "\"\"\"The array package of the whole project, as `np`, and helpers that work with it.\n"
        "\n"
        "ARRAY_BACKEND=numpy, cupy or cupynumeric chooses. Unset, it is %s if that is\n"
        "installed, and else NumPy.\n"
        "\"\"\"\n"
        "\n"
        "import importlib.util\nimport logging\nimport os\nimport sys\n"
        "from random import getstate, setstate\n" IMPORTS_END SETTINGS "%s",
        runtime_name(target), package, CHOICE));
}

static const char *registration(Arena *arena, const char *module)
{
    if (!text_within(module + 1, "scipy"))
        return text_format(arena, "sys.modules[__name__ + \"%s\"] = np%s\n", module, module);
    return text_format(arena,
                       "if np.__name__ == \"cupy\":\n"
                       "    import cupyx%s as _module\n"
                       "else:\n"
                       "    import %s as _module\n"
                       "sys.modules[__name__ + \"%s\"] = _module\n",
                       module, module + 1, module);
}

StringList backend_offers(Arena *arena, const char *rest)
{
    StringList paragraphs = {0};

    if (text_equal(rest, ".*"))
        vec_push(arena, &paragraphs,
                 "__all__ = [name for name in getattr(np, \"__all__\", vars(np)) if name[0] != "
                 "\"_\"]\n");
    if (*rest && !strchr(rest + 1, '.'))
        vec_push(arena, &paragraphs,
                 "def __getattr__(name):\n"
                 "    \"\"\"The package's own names can be imported from here.\"\"\"\n"
                 "    if name.startswith(\"__\"):\n"
                 "        raise AttributeError(name)\n"
                 "    return getattr(np, name)\n");
    for (const char *dot = rest; *rest && (dot = strchr(dot + 1, '.'));)
        vec_push(arena, &paragraphs,
                 registration(arena, text_slice(arena, rest, (size_t)(dot - rest))));
    return paragraphs;
}

/* A definition is known by its name, since its owner may have edited or formatted the rest. */
static bool has_paragraph(Arena *arena, const char *text, const char *paragraph)
{
    size_t size =
        text_starts_with(paragraph, "sys.") ? strcspn(paragraph, "]") : strcspn(paragraph, "(:=");

    return strstr(text, text_format(arena, "\n%.*s", (int)size + 1, paragraph));
}

/* In order, among the others of the standard library. */
static const char *with_import(Arena *arena, const char *text, const char *module)
{
    const char *line = text_format(arena, "\nimport %s", module), *at = strstr(text, "\nimport ");

    if (!at || strstr(text, line) || !strstr(text, text_format(arena, "%s.", module)))
        return text;
    while (text_starts_with(at, "\nimport ") && strcmp(at, line) < 0)
        at += strcspn(at + 1, "\n") + 1;
    return text_format(arena, "%.*s%s%s", (int)(at - text), text, line, at);
}

Bytes backend_extended(Arena *arena, Bytes text, StringList paragraphs)
{
    static const char *const MODULES[] = {"functools", "threading", "types", "weakref"};
    const char *whole = text.data;

    vec_each(paragraph, paragraphs)
        if (!has_paragraph(arena, whole, *paragraph))
            whole = text_format(arena, "%s\n\n%s", whole, *paragraph);
    for (size_t i = 0; i < COUNT_OF(MODULES); i++)
        whole = with_import(arena, whole, MODULES[i]);
    return bytes_of(whole);
}
