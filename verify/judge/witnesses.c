#include "verify/judge/witnesses.h"

#define NUMBER_SHAPE "()"

Shown shown_by_text(Arena *arena, Holding holding)
{
    Shown self = {.telling = holding & (HOLDS_FLOATS | HOLDS_INTEGERS)};

    if (holding & HOLDS_FLOATS)
        set_add(arena, &self.finite, NUMBER_SHAPE);
    if (holding & HOLDS_NAN)
        set_add(arena, &self.lost, NUMBER_SHAPE);
    return self;
}

bool shapes_have_array(const StringSet *shapes)
{
    return shapes->list.count > (set_has(shapes, NUMBER_SHAPE) ? 1U : 0U);
}

void witnesses_add(Witnesses *self, const Shown *shown)
{
    self->all.telling |= shown->telling;
    vec_each(shape, shown->lost.list)
        set_add(self->arena, &self->all.lost, *shape);
    vec_each(shape, shown->finite.list)
        set_add(self->arena, &self->all.finite, *shape);
}

void witnesses_add_record(Witnesses *self, const Record *record, const char *left_out)
{
    const char *name = text_format(self->arena, "%s %s %s", record_kind_name(record->kind),
                                   record->owner, record->name);

    if (set_add(self->arena, &self->records, name) == 1)
        map_put(self->arena, &self->left_out, name, arena_one(self->arena, StringSet));
    if (left_out)
        set_add(self->arena, map_get(&self->left_out, name), left_out);
}

bool witnesses_are_lost_in_nan(const Witnesses *self)
{
    const StringSet *finite = &self->all.finite;

    vec_each(shape, self->all.lost.list)
        if (text_equal(*shape, NUMBER_SHAPE) ? !finite->list.count : !set_has(finite, *shape))
            return true;
    return false;
}

json_t *json_of_witnesses(const Witnesses *self, bool text)
{
    json_t *records = json_object();

    vec_each(name, self->records.list) {
        const StringSet *paths = map_get(&self->left_out, *name);
        if (text || !text_starts_with(*name, record_kind_name(RECORD_PRINTED)))
            (void)json_object_set_new(records, *name, json_of_list(paths->list));
    }
    return json_pack("{s:o, s:b, s:b}", "records", records, "stdout", text && self->stdout_is_whole,
                     "files", text && self->files_are_whole);
}
