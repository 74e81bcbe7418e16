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

static void credit(Arena *arena, Testimony *self, const Shown *shown)
{
    vec_each(shape, shown->lost.list)
        set_add(arena, &self->lost, *shape);
    if (!shown->telling)
        return;
    self->vouched = true;
    self->vouched_by_values |= !shown->is_printed;
    vec_each(shape, shown->finite.list)
        set_add(arena, &self->finite, *shape);
}

void witnesses_credit(Witnesses *self, Side side, StringList marks, const Shown *shown)
{
    self->anything_telling |= shown->telling;
    vec_each(mark, marks) {
        Testimony *testimony = map_get(&self->by_mark[side], *mark);
        if (!testimony) {
            testimony = arena_one(self->arena, Testimony);
            map_put(self->arena, &self->by_mark[side], text_copy(self->arena, *mark), testimony);
        }
        credit(self->arena, testimony, shown);
    }
}

const Testimony *witnesses_after(const Witnesses *self, Side side, const char *mark)
{
    static const Testimony NONE = {0};
    const Testimony *found = map_get(&self->by_mark[side], mark);

    return found ? found : &NONE;
}

bool testimony_is_lost_in_nan(const Testimony *self)
{
    vec_each(shape, self->lost.list)
        if (text_equal(*shape, NUMBER_SHAPE) ? !self->finite.list.count
                                             : !set_has(&self->finite, *shape))
            return true;
    return false;
}
