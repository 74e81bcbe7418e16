"""Random loop nests, from plainly parallel to subtly not."""

import re
from random import Random

from tests.property.programs import DTYPES, SCALARS, Computation, array, indented

VECTORS, TABLES = ["a", "b", "c", "d"], ["P", "Q", "R"]
FUNCTIONS = [
    "abs({})",
    "math.sqrt(abs({}))",
    "np.sin({})",
    "math.tanh({})",
    "-({})",
    "({}) ** 2",
    "float({})",
    "int({})",
    "math.floor({})",
    "ramp({})",
    "np.sign({})",
]
PAIRINGS = [
    "max({}, {})",
    "min({}, {})",
    "np.maximum({}, {})",
    "limiter({}, {})",
    "smooth({}, {})",
    "ramp(top={}, x={})",
    "({}) / (2 + abs({}))",
    "({}) // (1 + abs({}))",
]
ROW_FUNCTIONS = ["np.sum({})", "({}).max()", "np.mean({})", "np.dot({}, w)", "np.linalg.norm({})"]


class Nest:
    def __init__(self, rng: Random):
        self.rng = rng
        self.indices = []
        self.temporaries = []
        self.totals = set()
        self.has_tables = rng.random() < 0.5
        # A wild nest reads what it writes, and strays further from its index.
        self.is_wild = rng.random() < 0.45

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *choices):
        return self.rng.choice(choices)

    def subscript(self, index):
        if self.chance(0.2 if self.is_wild else 0.04):
            other = self.pick(*self.indices)
            odd = ["0", "-1", "1", "m - 1", f"n - 1 - {index}", f"2 * {index}", f"2 * {index} + 1"]
            odd += [
                f"-{index}",
                f"order[{index}]",
                f"({index} + 1) % n",
                f"({index} - 2) % m",
                f"{index} + {other}",
            ]
            return self.pick(*odd, other)
        if self.chance(0.03):
            return f"({index} + 1) % len(c)"
        return index + self.pick("", "", "", "", " + 1", " - 1", " + 2" * self.is_wild)

    def name(self, names, *, written):
        if self.is_wild:
            return self.pick(*names[:3])
        return self.pick(*names[: len(names) // 2] if written else names[len(names) // 2 :])

    def element(self, *, written=False):
        if not self.has_tables or self.chance(0.1 if written and self.indices[1:] else 0.4):
            index = self.pick(*self.indices)
            return f"{self.name(VECTORS, written=written)}[{self.subscript(index)}]"
        pair = [*self.indices[-2:], self.pick("0", "1", "-1", self.indices[0])][:2]
        if self.chance(0.15):
            pair.reverse()
        first, second = map(self.subscript, pair)
        form = self.pick("{}[{}, {}]", "{}[{}, {}]", "{}[{}][{}]")
        return form.format(self.name(TABLES, written=written), first, second)

    def operand(self):
        if self.temporaries and self.chance(0.3):
            return self.pick(*self.temporaries)
        if self.chance(0.7):
            return self.element()
        return self.pick(
            "s", "s", "GAIN", "0.5", "2", "0", "0.1", "1 / m", "pair[1]", *self.indices
        )

    def value(self, depth=2):
        draw = self.rng.random()
        if depth == 0 or draw < 0.25:
            return self.operand()
        left, right = self.value(depth - 1), self.value(depth - 1)
        if draw < 0.72:
            return self.pick("{} {} {}", "({} {} {})").format(left, self.pick(*"++-**"), right)
        if draw < 0.83:
            return self.pick(*FUNCTIONS).format(left)
        if draw < 0.94:
            return self.pick(*PAIRINGS).format(left, right)
        return f"({left} if {self.test(0)} else {right})"

    def test(self, depth=1):
        if depth and self.chance(0.3):
            form = self.pick("{} and {}", "{} or {}", "not ({}) and {}", "not ({} or {})")
            return form.format(self.test(0), self.test(0))
        index = self.pick(*self.indices)
        if self.chance(0.25):
            end = self.pick("== 0", "== 1", "> 1", "!= 1", "== n - 1", "< n - 2", ">= m - 2")
            return self.pick(f"{index} {end}", f"{index} {end}", f"1 < {index} < n - 1")
        if self.chance(0.2):
            return self.pick(
                "s > 0", f"{index} > 0", f"{index} % 2", self.element(), f"0 < {self.operand()} < 1"
            )
        limit = self.pick("0", "0.5", "s", self.operand())
        return f"{self.value(depth)} {self.pick('<', '>', '>=', '!=', '==')} {limit}"

    def store(self):
        operator = self.pick("=", "=", "=", "=", "+=", "-=", "*=")
        return [f"{self.element(written=True)} {operator} {self.value()}"]

    def temporary(self):
        name, value = self.pick("t", "u"), self.value()
        is_update = name in self.temporaries and self.chance(0.5)
        self.temporaries.append(name)
        return [f"{name} {self.pick('+=', '*=') if is_update else '='} {value}"]

    def total(self):
        value = self.value(1)
        self.totals.add("total")
        forms = [f"total += {value}"] * 3 + [f"total -= {value}", f"total = total + {value}"]
        forms += [f"total = max(total, {value})", f"total = min({value}, total)", "total += 1"]
        forms += [f"total *= {value}"]
        if self.chance(0.15):
            return [f"if {value} > total:", f"    total = {value}"]
        running = [f"{self.element(written=True)} = total"] * self.chance(0.15)
        return [self.pick(*forms), *running]

    def branch(self, depth):
        known, lines = list(self.temporaries), []
        target = self.pick(self.element(written=True), self.element(written=True), "t", None, None)
        headers = [f"if {self.test()}:", *[f"elif {self.test()}:"] * self.chance(0.25)]
        headers += ["else:"] * self.chance(0.6)
        for header in headers:
            body = [f"{target} = {self.value(1)}"] if target else self.block(depth - 1, 2)
            if target and self.chance(0.3):
                body += self.statement(0)
            lines += [header, *indented(body)]
            self.temporaries = list(known)
        if target == "t" and (headers[-1] == "else:" or self.chance(0.3)):
            self.temporaries.append("t")
        return lines

    def row(self, *, written=False):
        index = self.subscript(self.indices[-1])
        form = self.pick("{}[{}, :]", "{}[{}]", "{}[{}, :]", "{}[:, {}]")
        return form.format(self.name(TABLES, written=written), index)

    def rows(self):
        summary = self.pick(*ROW_FUNCTIONS).format(self.row())
        product = self.pick("(R @ {})", "np.dot({}, R)").format(self.row())
        factor = self.pick(self.operand(), self.row(), "w", summary, product)
        value, target = f"{self.row()} {self.pick(*'+-*')} {factor}", self.row(written=True)
        return self.pick(
            [f"{target} = {value}"],
            [f"{target} += {value}"],
            [f"{self.element(written=True)} = {summary}"],
            [f"row = {target}", f"row {self.pick('*=', '=', '+=')} {factor}"],
            [f"v = {self.pick(value, self.row())}", f"v *= {self.operand()}", f"{target} = v"],
            [f"v = {value}", f"{self.element(written=True)} = v[0] * v[1]"],
        )

    def scratch(self):
        self.indices.append("q")
        term = self.value(1)
        self.indices.pop()
        count, operator = self.pick("2", "m - 2"), self.pick("=", "+=")
        fill = [
            f"z = np.zeros({count})",
            f"for q in range({count}):",
            f"    z[q] {operator} {term}",
        ]
        return [*fill, f"{self.element(written=True)} = {self.pick('np.sum(z)', 'z[0] - z[1]')}"]

    def special(self):
        one, other, index = self.element(written=True), self.element(written=True), self.indices[-1]
        edge = self.pick("a[0]", "a[-1]", "b[m]", "P[0, :]", "P[:, -1]", f"P[{self.indices[0]}, 0]")
        return self.pick(
            [f"{edge} = {self.pick('1', 's', 'c[0]', 'a[1]')}"],
            [f"{one}, {other} = {self.pick(other, self.value(1))}, {one}"],
            [f"{one} = {other} = {self.value(1)}"],
            [f"if {self.test()}:", "    continue"],
            [f"a[{index}] = a[{index} - 1] {self.pick(*'+-*')} {self.value(1)}"],
            [f"a[{index}] = a[{index} - 1] + {self.operand()}", *self.store()],
            ["if s > 0:", "    continue"],
            [f"b[{index}] = 0.5 * b[{index} - 1] + {self.operand()}"],
            [f"nxt = {index} + 1", f"{one} = c[nxt] - d[nxt - 1]"],
            [f"{one}, {other} = sides({self.operand()}, {one})"],
            [f"log.append({self.operand()})"],
            self.scratch(),
        )

    def inner_total(self):
        start, term = self.pick("0.0", "0", self.operand()), self.element
        loop = self.loop(lambda: [f"t {self.pick('+=', '-=')} {term()} * {term()}"])
        self.temporaries.append("t")
        use = self.store() if self.chance(0.3) else self.total() if self.chance(0.3) else []
        return [f"t = {start}", *loop, *(use or [f"{self.element(written=True)} = t"])]

    def statement(self, depth):
        can_nest = depth > 0 and len(self.indices) < 3
        makers = {self.store: 10, self.temporary: 3, self.total: 2, self.special: 2}
        makers[self.rows] = 2 * self.has_tables
        makers[self.inner_total] = 2 * can_nest
        makers[lambda: self.branch(depth)] = 4 * (depth > 0)
        makers[lambda: self.loop(lambda: self.block(depth - 1, 2))] = can_nest
        return self.rng.choices(list(makers), list(makers.values()))[0]()

    def block(self, depth, most):
        count = self.rng.randint(1, most)
        return [line for _ in range(count) for line in self.statement(depth)]

    def bounds(self):
        size = "m" if self.indices else self.pick("n", "n", "n", "len(a) - 3")
        low, high = (
            self.pick("1", "1", "EDGE", "0", "2"),
            size + self.pick("", " - 1", " - 1", " + 2"),
        )
        if self.indices and self.chance(0.25):
            outer = self.indices[-1]
            return self.pick(f"range({outer})", f"range({outer} + 1, n)", "range(2)")
        return self.pick(
            *[f"range({low}, {high})"] * 10,
            *[f"range({size})"] * 2,
            "range(len(c))",
            f"range({low}, {high}, 2)",
            f"range({high}, {low}, -1)",
            f"reversed(range({low}, {high}))",
            f"np.arange({low}, {high})",
        )

    def header(self, index):
        if self.indices or self.chance(0.88):
            return f"for {index} in {self.bounds()}:", [index]
        if self.chance(0.3):
            return "for i, j in itertools.product(range(1, n), range(1, m - 1)):", ["i", "j"]
        self.temporaries.append("x")
        source = self.pick("a[1:-2]", "c[:-2]", "d[:-3]", "a")
        if self.chance(0.6):
            return f"for i, x in enumerate({source}{self.pick('', ', 1')}):", ["i"]
        self.temporaries.append("y")
        return f"for i, (x, y) in enumerate(zip({source}, {self.pick('d[2:]', 'b')})):", ["i"]

    def loop(self, body):
        known, outer = list(self.temporaries), list(self.indices)
        header, names = self.header("ijkl"[len(self.indices)])
        self.indices += names
        lines = [header, *indented(body())]
        self.indices, self.temporaries = outer, known
        return lines


def inputs_for(rng, text):
    shared = rng.choice(DTYPES) if rng.random() < 0.8 else None
    pad = rng.choice([" + 3"] * 4 + ["", " + 1"])
    side = rng.choice([f"max(n, m){pad}", f"n + m{pad}"])
    length = rng.choice([f"n{pad}", side, side, "2 * n + m + 3"])
    extents = rng.choice([(side, side), (side, side), (f"n{pad}", f"m{pad}")])
    if rng.random() < 0.04:
        extents += ("2",)
    inputs = {
        "s": rng.choice(SCALARS),
        "log": "[]",
        "pair": rng.choice(["[1, 0.5]", "(0, 3)", "np.ones(2)"]),
    }
    inputs |= {name: array(rng, length, dtype=shared) for name in VECTORS}
    inputs |= {name: array(rng, *extents, dtype=shared) for name in TABLES}
    inputs["w"] = array(rng, extents[1], dtype=shared)
    inputs["order"] = f"(np.arange({length}) * 3) % (n + 1)"
    if rng.random() < 0.15:
        name, other = rng.choice([("c", "a"), ("b", "a"), ("d", "b"), ("Q", "P"), ("d", "P")])
        views = ["", "[1:]", "[::-1]", ".copy()", ".tolist()", ".T"]
        inputs[name] = other + rng.choice(
            ["[0]", "[:, 1]"] if (name, other) == ("d", "P") else views
        )
        inputs[name] = inputs.pop(name)
        text += f" {other}" * bool(re.search(rf"\b{name}\b", text))
    return {name: value for name, value in inputs.items() if re.search(rf"\b{name}\b", text)}


def generate(rng: Random):
    nest = Nest(rng)
    if nest.has_tables and rng.random() < 0.6:
        after = rng.random() < 0.2
        body = nest.loop(lambda: nest.loop(lambda: nest.block(1, 2)) + nest.store() * after)
    else:
        body = nest.loop(lambda: nest.block(2, 3))
    results = sorted(nest.totals)
    start = [f"{name} = {rng.choice(['0.0', '0.0', '0', '1.5', 's'])}" for name in results]
    if rng.random() < 0.1:
        start.append("i = t = u = 0")
        results += [rng.choice("itu")] * rng.randint(0, 1)
    if rng.random() < 0.1:
        body = ["for _ in range(2):", *indented(body)]
    body = start + body
    return Computation(inputs_for(rng, "\n".join(body)), body, results)
