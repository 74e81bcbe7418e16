/* `numlift explain`: the text that stands beside each rule and recipe. As Markdown, all of it is
 * docs/rules.md. */
#include "assess/finding.h"
#include "cli/commands/commands.h"
#include "cli/options/suggest.h"
#include "cli/reports/terminal.h"
#include "recipes/registry.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { TEXT_WIDTH = 80, PAGE_WIDTH = 100 };

/* A rule or a recipe. Whatever it does not have is NULL or empty. */
typedef struct {
    const char *id, *name, *class, *title, *why, *advice, *fine, *before, *after;
    StringList targets, related, conditions;
} Topic;

typedef Vec(Topic) TopicList;

static StringList split(Arena *arena, const char *text, const char *separator)
{
    StringList parts = {0};

    while (text && *(text += strspn(text, separator))) {
        size_t size = strcspn(text, separator);
        vec_push(arena, &parts, text_slice(arena, text, size));
        text += size;
    }
    return parts;
}

static Topic of_rule(Arena *arena, const RuleInfo *rule)
{
    static const char *const targets[] = {
        [TARGET_CUPYNUMERIC] = "cupynumeric", [TARGET_CUPY] = "cupy", [TARGET_NUMPY] = "numpy"};
    Topic topic = {rule->code,
                   rule->name,
                   rule_class_name(rule->class),
                   rule->title,
                   rule->why,
                   rule->advice,
                   rule->fine,
                   rule->before,
                   rule->after,
                   .related = split(arena, rule->recipes, " ")};

    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (rule->targets >> i & 1)
            vec_push(arena, &topic.targets, targets[i]);
    return topic;
}

static TopicList all_topics(Arena *arena)
{
    TopicList topics = {0};

    for (size_t i = 0; i < rule_count(); i++)
        vec_push(arena, &topics, of_rule(arena, rule_info(i)));
    for (size_t i = 0; i < recipe_count(); i++) {
        const RecipeInfo *recipe = recipe_info(i);
        vec_push(arena, &topics,
                 (Topic){.id = recipe->name,
                         .title = recipe->title,
                         .why = recipe->why,
                         .before = recipe->before,
                         .after = recipe->after,
                         .related = split(arena, recipe->rules, " "),
                         .conditions = split(arena, recipe->needs, "\n")});
    }
    return topics;
}

static bool choose(Arena *arena, const char *typed, TopicList *chosen, Error *error)
{
    TopicList topics = all_topics(arena);
    StringList known = {0};

    vec_each(topic, topics) {
        const char *other = topic->class ? topic->name : topic->id + strlen("RR-");
        if (strcasecmp(typed, topic->id) == 0 || strcasecmp(typed, other) == 0) {
            vec_push(arena, chosen, *topic);
            return true;
        }
        vec_push(arena, &known, topic->id);
        if (topic->name)
            vec_push(arena, &known, topic->name);
    }
    const char *nearest = suggest_nearest(typed, known);
    return fail(error, "there is no rule or recipe `%s`%s `numlift explain` lists them", typed,
                nearest ? text_format(arena, "; did you mean %s?", nearest) : ".");
}

/* `lead` starts the first line, and the others are indented as far. */
static void add_wrapped(Buffer *out, const char *lead, const char *text, size_t width)
{
    StringList words = split(out->arena, text, " ");
    size_t indent = strlen(lead), column = indent;

    buffer_puts(out, lead);
    vec_each(word, words) {
        /* At the start of a line, Markdown would take these for a list or a heading. */
        if (column > indent && column + 1 + strlen(*word) > width &&
            !text_among(*word, "+ - * > #")) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        buffer_printf(out, "%s%s", column > indent ? " " : "", *word);
        column += strlen(*word) + (column > indent);
    }
    buffer_puts(out, "\n");
}

static void print_paragraph(Arena *arena, const char *heading, const char *text)
{
    Buffer out = {.arena = arena};

    if (!text)
        return;
    add_wrapped(&out, "  ", text, TEXT_WIDTH);
    terminal_print(stdout, STYLE_BOLD, "\n%s\n", heading);
    terminal_write(stdout, STYLE_PLAIN, buffer_bytes(&out));
}

static void print_program(const char *heading, const char *text)
{
    if (text)
        terminal_print(stdout, STYLE_BOLD, "\n%s\n", heading);
    for (size_t size; text && *text; text += size + (text[size] == '\n')) {
        size = strcspn(text, "\n");
        terminal_print(stdout, STYLE_PLAIN, "%s%.*s\n", size ? "    " : "", (int)size, text);
    }
}

static const char *kind_of(Arena *arena, const Topic *topic)
{
    return topic->class ? text_format(arena, "Class: %s. Targets: %s.", topic->class,
                                      text_join(arena, topic->targets, ", "))
                        : "A recipe.";
}

static void print_topic(Arena *arena, const Topic *topic)
{
    Buffer conditions = {.arena = arena};

    terminal_print(stdout, STYLE_BOLD, "%s  %s\n", topic->id, topic->title);
    terminal_print(stdout, STYLE_DIM, "%s\n", kind_of(arena, topic));
    print_paragraph(arena, "Why", topic->why);
    print_paragraph(arena, "What to do", topic->advice);
    print_program(topic->after ? "Before" : "Example", topic->before);
    print_program("After", topic->after);
    print_paragraph(arena, "Not reported", topic->fine);
    vec_each(condition, topic->conditions)
        add_wrapped(&conditions, "  - ", *condition, TEXT_WIDTH);
    if (topic->conditions.count) {
        terminal_print(stdout, STYLE_BOLD, "\nConditions\n");
        terminal_write(stdout, STYLE_PLAIN, buffer_bytes(&conditions));
    }
    if (topic->related.count)
        print_paragraph(arena, topic->class ? "Recipes" : "Rules",
                        text_join(arena, topic->related, ", "));
}

static void print_index(TopicList topics)
{
    vec_each(topic, topics) {
        terminal_print(stdout, STYLE_PLACE, "%-*s", topic->class ? 6 : 18, topic->id);
        if (topic->class)
            terminal_print(stdout, STYLE_DIM, "%-12s", topic->class);
        terminal_print(stdout, STYLE_PLAIN, "%s\n", topic->title);
    }
    terminal_print(stdout, STYLE_DIM, "\n`numlift explain ID` says more about one.\n");
}

static const char *link_to(Arena *arena, const char *id)
{
    char *anchor = text_copy(arena, id);

    for (char *at = anchor; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text_format(arena, "[%s](#%s)", id, anchor);
}

static const char *links_to(Arena *arena, StringList ids)
{
    StringList links = {0};

    vec_each(id, ids)
        vec_push(arena, &links, link_to(arena, *id));
    return text_join(arena, links, ", ");
}

static void add_section(Buffer *out, const char *label, const char *text, bool is_program)
{
    if (!text)
        return;
    buffer_puts(out, "\n");
    if (is_program)
        buffer_printf(out, "%s\n\n```python\n%s```\n", label, text);
    else
        add_wrapped(out, "", text_format(out->arena, "%s %s", label, text), PAGE_WIDTH);
}

static void add_markdown(Buffer *out, const Topic *topic)
{
    Arena *arena = out->arena;

    buffer_printf(out, "%s## %s\n", out->size ? "\n" : "", topic->id);
    add_section(out, text_format(arena, "**%s.**", topic->title),
                topic->class ? kind_of(arena, topic) : "", false);
    add_section(out, "", topic->why, false);
    add_section(out, "", topic->advice, false);
    add_section(out, topic->after ? "Before:" : "Example:", topic->before, true);
    add_section(out, "After:", topic->after, true);
    add_section(out, "Not reported:", topic->fine, false);
    if (topic->conditions.count)
        buffer_puts(out, "\nConditions:\n\n");
    vec_each(condition, topic->conditions)
        add_wrapped(out, "- ", *condition, PAGE_WIDTH);
}

static void add_index(Buffer *out, TopicList topics)
{
    buffer_puts(
        out,
        "# Rules and recipes\n\n"
        "<!-- Made by `numlift explain --format markdown`. Edit the text beside each rule. -->\n\n"
        "The R codes and the recipes' names come from NVIDIA's cuPyNumeric migration guide. The N\n"
        "codes are numlift's own. [assess.md](assess.md) says what counts as an array and as "
        "hot,\n"
        "and [speed-up.md](speed-up.md) how conditions are proved or guarded.\n\n"
        "| ID | Class | What | See |\n|---|---|---|---|\n");
    vec_each(topic, topics)
        buffer_printf(out, "| %s | %s | %s | %s |\n", link_to(out->arena, topic->id),
                      topic->class ? topic->class : "recipe", topic->title,
                      links_to(out->arena, topic->related));
}

static json_t *json_list(StringList items)
{
    json_t *list = json_array();

    vec_each(item, items)
        json_array_append_new(list, json_string(*item));
    return list;
}

static json_t *json_topic(const Topic *topic)
{
    json_t *entry = json_pack("{s:s, s:s, s:s, s:s?, s:s?, s:s?}", "id", topic->id, "kind",
                              topic->class ? "rule" : "recipe", "title", topic->title, "why",
                              topic->why, "before", topic->before, "after", topic->after);

    json_object_update_new(
        entry, topic->class ? json_pack("{s:s, s:s, s:o, s:s?, s:s?, s:o}", "name", topic->name,
                                        "class", topic->class, "targets", json_list(topic->targets),
                                        "advice", topic->advice, "not_reported", topic->fine,
                                        "recipes", json_list(topic->related))
                            : json_pack("{s:o, s:o}", "rules", json_list(topic->related),
                                        "conditions", json_list(topic->conditions)));
    return entry;
}

/* The fields of a single topic stand at the top. */
static void print_json(TopicList topics)
{
    json_t *result = terminal_json_result(), *list = json_array();

    vec_each(topic, topics)
        json_array_append_new(list, json_topic(topic));
    if (topics.count == 1)
        json_object_update(result, json_array_get(list, 0));
    json_object_set_new(result, "entries", list);
    terminal_print_json(result);
}

int command_explain(Arena *arena, const Options *options)
{
    bool lists = !options->paths.count;
    TopicList topics = lists ? all_topics(arena) : (TopicList){0};
    Buffer page = {.arena = arena};
    Error error;

    vec_each(typed, options->paths)
        if (!choose(arena, *typed, &topics, &error))
            return terminal_fail(&error);
    if (options->format == FORMAT_JSON) {
        print_json(topics);
    } else if (options->format == FORMAT_MARKDOWN) {
        if (lists)
            add_index(&page, topics);
        vec_each(topic, topics)
            add_markdown(&page, topic);
        terminal_write(stdout, STYLE_PLAIN, buffer_bytes(&page));
    } else if (lists) {
        print_index(topics);
    } else {
        vec_each(topic, topics) {
            terminal_print(stdout, STYLE_PLAIN, "%s", topic == topics.items ? "" : "\n");
            print_topic(arena, topic);
        }
    }
    return STATUS_DONE;
}
