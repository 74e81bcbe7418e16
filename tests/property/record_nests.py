"""Random loops over a list of objects, some of which are not what they look to be."""

from random import Random

from tests.property.loop_nests import Nest, inputs_for
from tests.property.programs import Computation, array, indented

COUNT = "3 * n + m"
ODDITIES = [
    "beads[1] = beads[0]",
    "beads[1].__dict__ = beads[0].__dict__",
    "beads[2].x = 1",
    "beads[2].v = np.float32(0.5)",
    "beads[2].k = np.float64(0)",
    "beads[-1].k = 0.0",
    "beads[-1].x = 1e200",
    "del beads[-1].k",
    "beads[1].drift = abs",
    "beads = tuple(beads)",
    "beads = iter(beads)",
    "beads = beads[:2]",
]
SUBCLASSES = [
    "x=property(lambda o: o.k, lambda o, x: None)",
    "__setattr__=lambda o, name, value: vars(o).update(k=value)",
    "drift=lambda o, dt: None, gap=lambda o, other: 1.0",
    "v=0.5",
]
VECTOR_ODDITIES = [
    "beads[1].p = beads[0].p",
    "beads[1].q = beads[1].p",
    "beads[1].q = beads[0].p[::-1]",
    "beads[1].p = np.ones(2)",
    "beads[1].p = np.ones(3, int)",
    "beads[1].p.flags.writeable = False",
    "g = beads[0].p",
    "g = beads[1].p[:]",
    "g = np.ones(1)",
    "for k, one in enumerate(beads): one.q = a[k : k + 3]",
]


class RecordNest(Nest):
    """`indices` are the loops' own, and `items` what stands for the objects."""

    def __init__(self, rng: Random, is_unseen):
        super().__init__(rng)
        self.items, self.is_unseen = [], is_unseen
        self.has_vectors = not is_unseen and self.chance(0.3)

    def element(self, *, written=False):
        if self.indices and self.chance(0.12):
            return f"{'a' if written else self.pick('a', 'c')}[{self.indices[-1]}]"
        item = self.items[0] if written and self.chance(0.85) else self.pick(*self.items)
        if self.has_vectors and self.chance(0.15):
            return f"{item}.{self.pick('p', 'q')}[{self.pick('0', '-1')}]"
        if len(self.items) > 1 and not self.is_wild:
            return f"{item}.{'v' if written else self.pick('x', 'k')}"
        return f"{item}.{self.pick('x', 'v') if written else self.pick('x', 'v', 'k')}"

    def operand(self):
        if self.temporaries and self.chance(0.3):
            return self.pick(*self.temporaries)
        if self.chance(0.02):
            return self.pick("first.x", "beads[0].v", "len(beads)", "np.where(s > 0, 1.0, 2.0)")
        if self.chance(0.08):
            return f"{self.items[0]}.gap({self.items[-1]})"
        return self.element() if self.chance(0.75) else self.pick("0.5", "2", "0.1", "s")

    def value(self, depth=2):
        if self.chance(0.15):
            return super().value(depth)
        if not depth or self.chance(0.2):
            return self.operand()
        return f"({self.value(depth - 1)} {self.pick(*'++--***/')} {self.value(depth - 1)})"

    def test(self, depth=1):
        if len(self.items) > 1 and self.chance(0.6):
            return f"{self.items[0]} {self.pick('is not', 'is not', 'is')} {self.items[1]}"
        return f"{self.value(depth)} {self.pick('<', '>', '!=')} {self.pick('0', self.operand())}"

    def store(self):
        operators = ["+=", "-=", *["=", "*="] * (len(self.items) == 1 or self.is_wild)]
        return [f"{self.element(written=True)} {self.pick(*operators)} {self.value()}"]

    def vectors(self):
        one, other = self.items[0], self.items[-1]
        term = self.pick(f"{other}.q * {self.operand()}", "g * 0.5", f"({one}.q - {other}.q) / 4")
        return self.pick(
            *[[f"{one}.p += {term}"]] * 4,
            [f"{one}.p = {one}.p + {term}"],
            [f"{one}.p[:] = {term}"],
            [f"held = {one}.p", f"held -= {term}"],
            [f"{one}.v += float(np.sum({term}))"],
        )

    def statement(self, depth):
        item = self.items[0]
        makers = {self.store: 10, self.temporary: 2, self.total: 1}
        makers[lambda: self.branch(depth)] = 3 * (depth > 0)
        makers[self.vectors] = 12 * self.has_vectors
        makers[lambda: [f"{item}.drift({self.operand()})"]] = 2 * (len(self.items) == 1)
        makers[lambda: [f"{item}.x, {item}.v = {item}.v, {self.value(1)}"]] = 0.5
        makers[lambda: self.loop(lambda: self.block(1, 2))] = 3 * depth * (len(self.items) == 1)
        return self.rng.choices(list(makers), list(makers.values()))[0]()

    def loop(self, body):
        known = list(self.temporaries), list(self.indices), list(self.items)
        name, index = ("other", "j") if self.items else ("bead", "i")
        count = self.pick("len(beads)", "len(beads)", "1, len(beads)", COUNT, f"{COUNT} + 1")
        header, item = self.pick(
            *[([f"for {name} in beads:"], name)] * (12 if self.is_unseen else 3),
            ([f"for {index}, {name} in enumerate(beads):"], name),
            ([f"for {index} in range({count}):"], f"beads[{index}]"),
            ([f"for {index} in range({count}):", f"    {name} = beads[{index}]"], name),
        )
        self.indices += [index] * header[0].startswith(f"for {index}")
        self.items.append(item)
        lines = [*header, *indented(body())]
        self.temporaries, self.indices, self.items = known
        return lines


def unseen_beads(nest: RecordNest):
    """Objects that may never be made, as nothing but the loop need see them."""
    rows = nest.pick("24", "24", "24", COUNT)
    table = f"start = {array(nest.rng, rows, nest.pick('3', '3', '3', '2'))}"
    sources = ["x, v, k in start"] * 3 + ["x, v, k in zip(one, two, two)"]
    lines = [table, "one, two = start[:, 0], start[:, 1]"]
    lines.append(f"beads = [_Bead({nest.pick('x, v, k', 'v, x, x')}) for {nest.pick(*sources)}]")
    return lines + ["start[0] = 7"] * nest.chance(0.2)


def seen_beads(nest: RecordNest):
    values = nest.pick("{}", "{}.tolist()").format(f"np.resize(d, ({COUNT}, 3))")
    lines = [f"beads = [_Bead(x, v, k) for x, v, k in {values}]"]
    if nest.has_vectors:
        lines += ["g = np.arange(3.0)", "for one in beads:"]
        lines += indented(["one.p, one.q = np.full(3, one.x), np.arange(3) * one.v"])
    lines += ["first = beads[0]", "log.extend(map(vars, beads))"]
    if nest.chance(0.25):
        lines.append(nest.pick(*(VECTOR_ODDITIES if nest.has_vectors else ODDITIES)))
    elif nest.chance(0.1):
        lines += [f"odd = type('Odd', (_Bead,), dict({nest.pick(*SUBCLASSES)}))"]
        lines += ["for one in beads:", "    one.__class__ = odd"]
        lines += ["    del one.v"] * ("v=" in lines[-3])
    return lines


def generate(rng: Random):
    nest = RecordNest(rng, is_unseen=rng.random() < 0.25)
    body = nest.loop(lambda: nest.block(1, 3))
    if nest.chance(0.6):
        body += nest.loop(lambda: nest.block(1, 2)) * nest.chance(0.3)
        body = [f"for step in range({nest.pick('m', 'm', '5', 'n - 4')}):", *indented(body)]
    starts = [f"{name} = {nest.pick('0.0', '0')}" for name in nest.totals]
    results = sorted(nest.totals)
    if nest.is_unseen:
        body = unseen_beads(nest) + starts + body
        results += [f"np.array([it.{field} for it in beads])" for field in "xv"]
        results += ["start", *["beads[1].k"] * nest.chance(0.1)]
    else:
        body = seen_beads(nest) + starts + body
        results += ["log", *[nest.pick("bead.x", "i", "step")] * nest.chance(0.1)]
    inputs = inputs_for(rng, "\n".join(body))
    for name in inputs.keys() & {"a", "c", "d"}:
        inputs[name] = array(rng, f"{COUNT} + 3", dtype=nest.pick("float64", "float64", None))
    return Computation(inputs, body, results)
