"""Random loop nests that have what the vectoriser's idioms take, among ordinary statements."""

from random import Random

from tests.property.loop_nests import Nest, inputs_for
from tests.property.programs import Computation, array, indented

CALLS = [
    "special.erf({})",
    "special.xlogy({}, s)",
    "norm.cdf({}, scale=2)",
    "np.round({}, 1)",
    "pow({}, 2)",
    "settle({}, m)",
    "bounce({}, 3)",
    "_half({})",
    "_twice(smooth, {})",
    "_SPRING.force({})",
    "_SPRING.pull({})",
    "settle({}, 2) + settle(0.5, 1)",
]
FOLDS = ["sum", "max", "min", "np.sum", "np.mean", "np.min", "np.linalg.norm"]
READERS = ["np.array({})", "np.mean({})", "np.max({})", "sum({})", "max({})", "{}", "np.exp({})"]
WINDOW_FUNCTIONS = ["np.sum({})", "np.mean({})", "({}).max()", "np.std({})", "np.median({})"]
DRAWS = [
    "np.random.randn()",
    "np.random.rand()",
    "np.random.normal(0, 0.5)",
    "np.random.normal(1, s)",
    "np.random.normal(scale=2.0)",
    "np.random.uniform(-1, s)",
    "np.random.uniform()",
    "np.random.exponential(GAIN)",
    "np.random.randint(3)",
    "np.random.randint(1, m)",
    "np.random.poisson(2)",
    "np.sum(np.random.randn(2))",
    "np.random.permutation(w)[0]",
    "np.random.choice([-1, 1])",
    "np.mean(np.random.choice(w, size=3))",
    "gen.choice(w)",
    "random.randint(1, 3)",
    "math.exp(random.uniform(-1, 1))",
    "gen.normal()",
    "gen.random()",
    "gen.integers(0, 4)",
    "random.random()",
    "random.gauss(0, s)",
]


class IdiomNest(Nest):
    """Each nest keeps to one or two kinds, so that many have an array form."""

    def __init__(self, rng: Random):
        super().__init__(rng)
        self.is_wild = self.chance(0.15)
        self.starts, self.ends = {}, []
        kinds = [self.scatter, self.intervals, self.bounded, self.counter, self.running, self.draw]
        kinds += [self.window, self.matrices, self.display, self.unrolled, self.append, self.call]
        kinds += [self.search, self.stepped, self.call, self.pairs, self.summation]
        self.kinds = rng.sample(kinds, self.pick(1, 1, 2))
        self.draws = rng.sample(DRAWS, self.pick(1, 1, 2))

    def index(self):
        return self.pick(*self.indices)

    def stored(self, value):
        if self.chance(0.15):
            self.totals.add("total")
            return [f"total += {value}"]
        return [f"{self.element(written=True)} {self.pick('=', '=', '+=')} {value}"]

    def tested(self, lines, probability=0.3):
        return [f"if {self.test()}:", *indented(lines)] if self.chance(probability) else lines

    def place(self):
        index = self.index()
        computed = [f"int(abs(c[{index}]))", f"({index} * {index}) % m", f"{index} // 2"]
        return self.pick(*[f"order[{index}]"] * 3, f"order[{index}] - 2", *computed)

    def scatter(self):
        target = self.pick(
            *[f"{self.pick('a', 'b')}[{self.place()}]"] * 3,
            f"P[{self.place()}, {self.pick(self.place(), self.index(), '0')}]",
            f"P[{self.place()}]",
        )
        term = self.pick(self.value(1), self.value(1), "1", "w")
        forms = [f"{target} += {term}", f"{target} -= {term}", f"{target} = {target} + {term}"]
        forms += [f"{target} = {self.pick('1', 's', term)}"]
        gather = self.stored(f"d[{self.place()}]")
        return self.tested(self.pick([self.pick(*forms)], [self.pick(*forms)], gather), 0.4)

    def intervals(self):
        start = f"order[{self.index()}]" + self.pick("", "", " - 1")
        stop = self.pick(f"{start} + 2", f"order[{self.index()} + 1]", f"{start} + {self.index()}")
        return [f"a[{start}:{stop}] {self.pick('= 1', '= 0.5', '+= 1', '-= 1', '= s')}"]

    def bounded(self):
        index, shift = self.indices[-1], self.pick("+ 2", "- 2", "- EDGE", "+ m - 5", "- m")
        moved, size = f"{index} {shift}", self.pick("n", "len(c)", "m")
        inside = self.pick(f"0 <= {moved} < {size}", f"{moved} >= 0 and {moved} <= {size} - 1")
        inside = self.pick(inside, inside, f"{moved} > 0", f"{inside} and {self.test(0)}")
        work = self.pick(self.stored(f"c[{moved}]"), [f"a[{moved}] = {self.value(1)}"])
        return self.pick(
            [f"if {inside}:", *indented(work)],
            [f"if {inside}:", *indented(work), "else:", *indented(self.store())],
            [f"if {moved} < 0 or {moved} >= {size}:", "    continue", *work],
            [f"near = {moved}", f"if 0 <= near < {size}:", *indented(self.stored("d[near]"))],
            self.stored(f"(c[{moved}] if {inside} else 0.0)"),
        )

    def counter(self):
        self.starts["count"] = self.pick("0", "1", "m", "-2", "s")
        step = [self.pick("count += 1", "count += 2", "count -= 1", "count = count + 1")]
        use = self.pick([f"b[count] = {self.value(1)}"], self.stored("count * 0.5"), [])
        return self.pick(step + use, use + step)

    def running(self):
        self.starts["peak"] = self.pick("c[0]", "0.0", "1.0", "1", "s", "-np.inf")
        value, index = self.value(1), self.indices[-1]
        forms = [[f"if {value} {self.pick('>', '<', '>=')} peak:", f"    peak = {value}"]]
        forms += [[f"peak = max(peak, {value})"], [f"peak *= {value}"], ["peak += 0.1"]]
        forms += [[f"a[{index}] = a[{index} - 1] {self.pick(*'*+')} {self.pick(value, 's')}"]]
        forms += [[f"a[{index}] = {self.pick('max', 'min')}(a[{index} - 1], {value})"]]
        return self.pick(*forms) + self.stored(f"peak - {self.operand()}") * self.chance(0.7)

    def search(self):
        self.starts["best"] = self.pick("c[0]", "0.0", "0", "s", 'float("-inf")', "np.inf")
        self.starts["place"] = "-1"
        score, kept = self.value(1), self.pick(self.index(), self.value(1))
        test = self.pick(f"{score} > best", f"{score} < best", f"best < {score}")
        return self.tested([f"if {test}:", f"    best = {score}", f"    place = {kept}"], 0.2)

    def stepped(self):
        self.starts["now"] = self.pick("0.0", "0", "s", "c[0]")
        step = self.pick("now += 0.1", "now -= s", "now = now + GAIN")
        return [*self.stored(f"now * {self.operand()}"), step]

    def draw(self):
        one, other = self.pick(*self.draws), self.pick(*self.draws)
        if "gen." in one + other:
            self.starts["gen"] = "np.random.default_rng(3)"
        walk = ["t = 1.0", "for q in range(m):", f"    t = t * 0.5 + {one}", *self.stored("t")]
        return self.pick(
            self.tested(self.stored(f"{self.operand()} + {one}"), 0.1),
            self.stored(f"{one} - 2 * {other}"),
            self.stored(f"np.random.normal({self.operand()}, 1 + abs({self.operand()}))"),
            [f"if {one} < 0.5:", *indented(self.store())],
            self.stored(f"kick({self.operand()})"),
            walk,
        )

    def window(self):
        row, column = self.indices[0], self.indices[-1]
        width = self.pick("2", "3", "EDGE + 1", "m - 3")
        line = self.pick(f"{column}:{column} + {width}", f"{column} - 1:{column} + 2")
        line = self.pick(line, line, line, f"2 * {column}:2 * {column} + 2")
        patch = self.pick(f"c[{line}]", f"R[{row}:{row} + 2, {line}]", f"Q[{row}, {line}]")
        reduced = self.pick(*WINDOW_FUNCTIONS)
        return self.pick(
            self.stored(reduced.format(patch)),
            self.stored(f"np.sum({patch} * d[:{width}])"),
            self.stored(f"d[:{width}] @ c[{line}]"),
            [f"patch = {patch}", *self.stored(reduced.format("patch - patch.min()"))],
            [f"patch = {patch}", "patch *= 2"][: self.pick(1, 2)] + self.stored("np.sum(patch[0])"),
        )

    def matrices(self):
        index, x, y = self.index(), self.element(), self.element()
        made = [f"M[{index}]", f"np.array([[{x}, 1], [{y}, {x} + 3]])", f"M[{index}].T"]
        made += [f"np.outer(R[{index}, :2], Q[{index}, :2])", f"R[pairs[{index}], :2]"]
        vector = self.pick(
            f"R[{index}, :2]", "w[:2]", f"c[pairs[{index}]]", f"np.array([{x}, {y}])"
        )
        uses = ["np.linalg.det(mat)", "np.trace(mat @ mat.T)", f"np.sum(mat @ {vector})"]
        uses += [f"np.linalg.solve(mat, {vector})[1]", f"np.dot({vector}, np.linalg.inv(mat))[0]"]
        uses += ["(Q[:2, :2] @ mat)[0, 1]", "np.sum(mat[:, 1] - mat[0])"]
        uses += ["np.sum(mat, axis=1)[0]", "mat.max(axis=0)[1]", "np.mean(mat.flatten())"]
        uses += ["np.argmin(np.linalg.norm(mat - w[:2], axis=-1))"]
        uses += [f"mat[0, 0] * np.cross(R[{index}, :3], w[:3])[2]"]
        uses += [f"mat[1][0] * np.take(R, pairs[{index}], axis=0).max()"]
        return [f"mat = {self.pick(*made)}", *self.stored(self.pick(*uses))]

    def display(self):
        index, fold = self.index(), self.pick(*FOLDS)
        items = ", ".join(self.operand() for _ in range(self.pick(2, 3)))
        return self.pick(
            self.stored(f"{fold}([{items}])"),
            self.stored(f"{fold}(around(c, {index}))"),
            self.stored(f"{fold}([c[{index} + k] * 2 for k in (0, 1, -1)])"),
            [f"both = ({items})", *self.store(), *self.stored("both[0] - both[-1]")],
            [f"at = ({index}, {self.index()} + 1)", *self.stored("R[at]")],
        )

    def unrolled(self):
        index = self.index()
        source = self.pick(
            "[(0, 1), (1, 0.5), (-1, 2)]", "STEPS", f"((0, s), (1, {self.operand()}))"
        )
        body = self.pick(self.stored(f"weight * c[{index} + step]"), [f"t += d[{index} - step]"])
        body = self.pick(body, ["if step == 0:", "    continue", *body], self.tested(body, 1))
        return ["t = 0.0", f"for step, weight in {source}:", *indented(body), *self.stored("t")]

    def append(self):
        name = self.pick("log", "found", "found")
        if name == "found" and name not in self.starts:
            self.starts[name] = "[]"
            self.ends.append(self.pick(*READERS).format(name))
        item = self.pick(
            self.value(), self.value(1), f"R[{self.index()}] * 2", f"{self.index()} * 0.5"
        )
        lines = self.tested([f"{name}.append({item})"])
        if len(lines) > 1 and self.chance(0.4):
            lines += ["else:", f"    {name}.append({self.operand()})"]
        return lines

    def call(self):
        index = self.index()
        return self.pick(
            *[self.tested(self.stored(self.pick(*CALLS).format(self.value(1))), 0.2)] * 4,
            self.stored(f"{self.pick('_odds', '_cached')}({index}) * {self.operand()}"),
            self.stored(f"lookup({index})"),
            self.tested([f"nudge(a, {index}, {self.operand()})"]),
            self.stored(f"held[which][{index}]"),
        )

    def pairs(self):
        index = self.indices[-1]
        near = self.pick(f"c[{index}]", f"R[{index}, 0]", index)
        rows = [f"np.sum(np.abs(d - {near}))", f"np.argmin((R[:, 1] - {near}) ** 2)"]
        if len(self.indices) > 1 or self.chance(0.2):
            return self.stored(self.pick(*rows, f"np.max(np.sum(R - Q[{index}], axis=1))"))

        def interaction():
            term = f"gap * {self.value(1)}"
            lines = self.pick(self.stored(term), [f"a[{index}] += {term}"], [f"b[j] -= {term}"])
            lines = self.pick(lines, lines, [*lines, *self.statement(0)])
            lines = [f"gap = {near} - {self.pick('c', 'd')}[j]", *lines]
            return self.pick(lines, [f"if {index} != j:", *indented(lines)])

        return self.loop(interaction) + self.store() * self.chance(0.3)

    def summation(self):
        index = self.index()
        self.indices.append("q")
        term = self.pick(f"c[q] * {self.operand()}", f"R[{index}, q]", self.value(1))
        self.indices.pop()
        count = self.pick("m", "1, m - 1", "3", "m - 5", index)
        total = self.pick(
            *[f"sum({term} for q in range({count}))"] * 2,
            f"sum([{term} for q in range({count})])",
            f"sum(v * v for v in R[{index}])",
            f"sum(v > {self.operand()} for v, q in zip(w, range(len(w))))",
            f"distance(R[{index}], w)",
        )
        return self.tested(self.stored(f"{self.operand()} {self.pick(*'+*')} {total}"), 0.2)

    def statement(self, depth):
        return self.pick(*self.kinds)() if self.chance(0.75) else super().statement(min(depth, 1))

    def bounds(self):
        if self.chance(0.85):
            return self.pick("range(1, n - 1)", "range(1, m - 1)", "range(n)", super().bounds())
        cuts = ["range(n)[1:-1]", "range(1, n)[::-1]", "np.arange(n)[1::2]"]
        return self.pick(*cuts, "range(1, n, EDGE + 1)", "range(0, n, m)", "range(1, n, EDGE)")

    def header(self, index):
        if self.indices or self.chance(0.93):
            return super().header(index)
        self.temporaries.append("x")
        if self.chance(0.3):
            return f"for x, i in zip(c, range({self.pick('len(c)', 'n')})):", ["i"]
        line = self.pick("np.linspace(0, 1, n)", "np.arange(0, 1, 0.25)", "np.linspace(s, 2, 5)")
        return f"for i, x in enumerate({line}):", ["i"]

    def comprehension(self):
        self.indices = ["i"]
        clauses = f"for i in {self.bounds()}"
        if self.chance(0.3):
            self.temporaries.append("x")
            clauses = self.pick(
                "for i, x in enumerate(c[1:-2])", "for i, (x, y) in enumerate(pairs)"
            )
        inner = ""
        if self.chance(0.3):
            self.indices.append("j")
            inner = f" for j in {self.bounds()}"
        item = self.pick(self.value(), self.value(), self.pick(*CALLS).format(self.operand()))
        item = self.pick(*[item] * 4, f"{item} + {self.pick(*DRAWS[:13])}", "R[i] * s")
        if inner and self.chance(0.5):
            item, inner = f"[{item}{inner}]", ""
            self.indices.pop()
        text = f"{item} {clauses}{inner}" + f" if {self.test()}" * self.chance(0.25)
        reader = self.pick(*READERS)
        return self.pick(
            [f"made = {reader.format(f'[{text}]')}"],
            [f"made = 2 * {reader.format(f'[{text}]')}"],
            [f"made = [{text}]", f"made = {reader.format('made')}"],
            [f"made = sum({text})"],
            ["for _ in range(2):", f"    made = [{text}]"],
        )


def table(rng: Random, nest: IdiomNest):
    """Only one with long sides is taken a diagonal at a time."""
    nest.indices, side = ["i", "j"], "80"
    near = ["P[i - 1, j]", "P[i, j - 1]"]
    near.append(nest.pick("P[i - 1, j - 1]", "P[i + 1, j]", "P[i, j + 1]", "P[i - 1, j + 1]"))
    value = nest.pick("min({}, {}, {})", "({} + {} + {}) / 4", "max({}, {}) if c[i] > d[j] else {}")
    cell = [f"P[i, j] = {value.format(*near)} + {nest.pick('s', 'c[i - 1] * d[j]', 'i - j')}"]
    cell = nest.pick(cell, nest.tested(cell, 1), ["t = P[i, j]", *cell, "total = max(total, t)"])
    loops = [f"for i in range(1, n + {side}):", f"    for j in range(1, m + {side}):"]
    body = ["total = 0.0", *loops, *indented(indented(cell))]
    inputs = inputs_for(rng, "\n".join(body))
    for name in inputs.keys() - {"s", "pair"}:
        inputs[name] = array(rng, *[f"n + m + {side}"] * (1 + name.isupper()))
    return Computation(inputs, body, ["total"])


def generate(rng: Random):
    nest = IdiomNest(rng)
    if rng.random() < 0.005:
        return table(rng, nest)
    if rng.random() < 0.15:
        body, results = nest.comprehension(), ["made"]
    else:
        is_nested = nest.has_tables and rng.random() < 0.5
        body = nest.loop(
            lambda: nest.loop(lambda: nest.block(1, 1)) if is_nested else nest.block(1, 2)
        )
        nest.starts |= dict.fromkeys(nest.totals, rng.choice(["0.0", "0"]))
        kept = [
            name
            for name in nest.starts
            if name not in ("gen", "found", "now") and rng.random() < 0.7
        ]
        results = [*kept, *nest.ends, *["gen.random()"] * ("gen" in nest.starts)]
        results += [rng.choice("ij" if is_nested else "i")] * (rng.random() < 0.1)
        body = [f"{name} = {value}" for name, value in nest.starts.items()] + body
    text = "\n".join(body)
    if "held[" in text:
        body = [f"held, which = [c, d], {rng.choice(['1', '0', 'm - 4'])}", *body]
    inputs = inputs_for(rng, "\n".join(body))
    if "M[" in text:
        inputs["M"] = array(rng, "n + m + 3", "2", "2")
    if "pairs" in text:
        inputs["pairs"] = "(np.arange(2 * n).reshape(n, 2) * 3) % (n + 1)"
    return Computation(inputs, body, results)
