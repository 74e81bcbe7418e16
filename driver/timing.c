#include "driver/timing.h"

#include "recipes/registry.h"
#include "verify/changes/matching.h"

#include <string.h>

const SourceFile *originals_file(const Originals *self, const char *path)
{
    vec_each(file, self->job->files)
        if (text_equal((*file)->path, path))
            return *file;
    return NULL;
}

static const Tree *tree_of_file(Originals *self, const SourceFile *file)
{
    Tree *tree = map_get(&self->trees, file->path);
    Error unparsable;

    if (!tree) {
        tree = tree_parse(self->arena, file->text, &unparsable);
        map_put(self->arena, &self->trees, file->path, tree);
    }
    return tree;
}

static LineRange lines_of_span(const Tree *tree, Span span)
{
    return (LineRange){tree_line(tree, span.start), tree_line(tree, span.end - (span.end > 0))};
}

static bool repeats(const Node *node)
{
    return node_is_loop(node) || node->kind == N_COMPREHENSION;
}

/* The innermost statement or comprehension that has the line. */
static const Node *node_at(const Tree *tree, int line)
{
    const Node *found = NULL;

    for (size_t id = 0; tree && id < tree->nodes.count; id++) {
        const Node *node = tree->nodes.items[id];
        if (!node_is_statement(node) && node->kind != N_COMPREHENSION)
            continue;
        LineRange lines = lines_of_span(tree, node->span);
        if (lines.first <= line && line <= lines.last)
            found = node;
        else
            id = node->last_id;
    }
    return found;
}

static const Node *loop_around(const Node *node)
{
    while (node && !repeats(node))
        node = node->kind == N_FUNCTION ? NULL : node->parent;
    return node;
}

const Node *originals_loop_at(Originals *self, const SourceFile *file, int line)
{
    return loop_around(node_at(tree_of_file(self, file), line));
}

Region region_of_node(Originals *originals, const SourceFile *file, const Node *node)
{
    return (Region){file->path, lines_of_span(tree_of_file(originals, file), node->span)};
}

bool site_replaces_loop(const Site *site)
{
    return text_among(recipe_info(site->recipe)->name,
                      "RR-batch RR-loop RR-broadcast RR-builtin RR-compile");
}

Region region_of_site(Originals *originals, FileSite placed)
{
    int line = placed.site->line;
    const Tree *tree = placed.file->is_new ? NULL : tree_of_file(originals, placed.file);
    const Node *node = node_at(tree, line);
    const Node *statement = node ? node_statement((Node *)node) : NULL;
    const Node *loop = loop_around(statement);

    /* A short body may stand on the line of its header. */
    if (loop && site_replaces_loop(placed.site) && tree_line(tree, loop->span.start) == line)
        return region_of_node(originals, placed.file, loop);
    if (statement && statement->kind < N_IF)
        return region_of_node(originals, placed.file, statement);
    return (Region){placed.file->path, {line, line}};
}

Region region_widened(Originals *originals, const SourceFile *file, Region region)
{
    for (const Node *loop = originals_loop_at(originals, file, region.lines.first); loop;
         loop = loop_around(loop->parent))
        if (node_is_loop(loop))
            region = region_of_node(originals, file, loop);
    return region;
}

bool region_contains(Region self, Region inner)
{
    return self.lines.first <= inner.lines.first && inner.lines.last <= self.lines.last &&
           text_equal(self.path, inner.path);
}

/* Without their indentation, since the original may have moved behind a guard. */
static StringList bare_lines(Arena *arena, Bytes text)
{
    StringList lines = {0};

    for (const char *at = text.data; at < text.data + text.size; at++) {
        at += strspn(at, " \t");
        size_t size = strcspn(at, "\n");
        vec_push(arena, &lines, text_slice(arena, at, size));
        at += size;
    }
    return lines;
}

static void spread(IntegerList origins, StringList lines, int from, int step, int origin)
{
    for (int i = from; i >= 0 && (size_t)i < origins.count && !origins.items[i] && *lines.items[i];
         i += step)
        origins.items[i] = origin;
}

/* A guard's test, and what it has only indented, are not among the lines that its site has changed.
 * They are the new text around those. */
static void charge_guard(IntegerList origins, StringList lines, const Site *site)
{
    vec_each(range, site->changed) {
        spread(origins, lines, range->first - 2, -1, site->line);
        spread(origins, lines, range->last, 1, site->line);
    }
}

/* For each line of the plan's text, from 0: the original's, or 0 for one that it lacks. */
static IntegerList origins_of(Arena *arena, const FilePlan *plan)
{
    StringList texts[] = {bare_lines(arena, plan->file->text), bare_lines(arena, plan->plan.text)};
    size_t count = texts[1].count, old = 0, new = 0;
    IntegerList origins = {arena_array(arena, int64_t, count), count, count};

    vec_each(site, plan->plan.sites) {
        vec_each(range, site->changed) {
            for (size_t i = (size_t)range->first - 1; i < (size_t)range->last && i < count; i++) {
                origins.items[i] = site->line;
                texts[1].items[i] = "\n";
            }
        }
    }
    StretchList stretches = unmatched_stretches(arena, texts);
    vec_push(arena, &stretches, (Stretch){.start = {texts[0].count, count}});
    vec_each(stretch, stretches) {
        while (new < stretch->start[1])
            origins.items[new ++] = (int64_t)++old;
        old = stretch->end[0];
        new = stretch->end[1];
    }
    vec_each(site, plan->plan.sites)
        if (site->guard)
            charge_guard(origins, texts[1], site);
    return origins;
}

static int original_line(const IntegerList *origins, int line)
{
    if (!origins)
        return line;
    return line >= 1 && (size_t)line <= origins->count ? (int)origins->items[line - 1] : 0;
}

int line_in_original(Arena *arena, const Draft *draft, const char *path, int line)
{
    vec_each(plan, draft->plans) {
        if (!text_equal(plan->file->path, path))
            continue;
        IntegerList origins = origins_of(arena, plan);
        return original_line(&origins, line);
    }
    return line;
}

Profile profile_by_original_lines(Arena *arena, const Draft *draft, const Profile *profile)
{
    Profile out = {.seconds = profile->seconds, .samples = profile->samples};
    Arena *scratch = arena_new();
    Map origins = {0};

    vec_each(plan, draft->plans) {
        if (!plan->plan.stages.count || plan->file->is_new)
            continue;
        IntegerList own = origins_of(scratch, plan);
        map_put(scratch, &origins, plan->file->path, arena_copy(scratch, &own, sizeof own));
    }
    vec_each(stack, profile->stacks) {
        Stack moved = *stack;
        moved.lines = (__typeof__(moved.lines)){0};
        vec_each(place, stack->lines)
            vec_push(arena, &moved.lines,
                     (StackLine){place->path,
                                 original_line(map_get(&origins, place->path), place->line)});
        vec_push(arena, &out.stacks, moved);
    }
    arena_free(scratch);
    return out;
}

bool stack_enters(const Stack *stack, RegionList regions)
{
    vec_each(region, regions)
        if (stack_passes_through(stack, region->path, region->lines))
            return true;
    return false;
}

double seconds_within_any(const Profile *profile, RegionList regions)
{
    double seconds = 0;

    vec_each(stack, profile->stacks)
        if (stack_enters(stack, regions) && !text_within(stack->library, "numba"))
            seconds += stack->seconds;
    return seconds;
}

double seconds_within(const Profile *profile, Region region)
{
    return seconds_within_any(profile, (RegionList){&region, 1, 1});
}
