"""The instructions that make a value from other values. Each function gives C statements."""

from collections.abc import Callable

from simulated_device.ptx.operands import Operands, c_type, unsigned
from simulated_device.ptx.syntax import Instruction, bits_of

# {0} and the like are the sources, {bits} their width, and {f} the suffix of math.h's functions.
_FLOAT = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "fma": "fma{f}({0}, {1}, {2})",
    "abs": "fabs{f}({0})",
    "min": "ptx_min({0}, {1})",
    "max": "ptx_max({0}, {1})",
    "copysign": "copysign{f}({1}, {0})",
    "rcp": "1 / {0}",
    "sqrt": "sqrt{f}({0})",
    "rsqrt": "1 / sqrt({0})",
    "ex2": "exp2({0})",
    "lg2": "log2({0})",
    "sin": "sin({0})",
    "cos": "cos({0})",
    "tanh": "tanh({0})",
}
_INTEGER = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "not": "~{0}",
    "neg": "-{0}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "min": "{0} < {1} ? {0} : {1}",
    "max": "{0} > {1} ? {0} : {1}",
    # Neither a zero divisor nor an overflow traps on a GPU.
    "div": "!{1} ? -1 : {signed} && {1} == -1 ? -{0} : {0} / {1}",
    "rem": "!{1} ? -1 : {signed} && {1} == -1 ? 0 : {0} % {1}",
    "prmt": "ptx_permute({0}, {1}, {2})",
    "brev": "ptx_reverse({0}, {bits})",
    "popc": "ptx_count_ones({0})",
    "clz": "{bits} - ptx_bit_length({0})",
    "shl": "{1} < {bits} ? (u64){0} << {1} : 0",
    "shr": "{1} < {bits} ? {0} >> {1} : -({0} < 0)",
    "bfe": "ptx_extract({0}, {1}, {2}, {bits}, {signed})",
    "bfi": "ptx_insert({0}, {1}, {2}, {3})",
}
# From this source on, they are counts of bits, which are u32 whatever the instruction's type.
_FIRST_COUNT = {"shl": 1, "shr": 1, "bfe": 1, "bfi": 2}
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_RELATIONS |= {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}


def _sources(it: Instruction, operands: Operands) -> list[str]:
    return [operands.read(text, it.types[-1], "ftz" in it.modifiers) for text in it.operands[1:]]


def _write_float(it: Instruction, operands: Operands, value: str) -> str:
    """Rounding twice in one direction is the same as rounding once."""
    kind, target = it.types[0], it.operands[0]
    if "sat" in it.modifiers:
        value = f"ptx_min(ptx_max({value}, 0), 1)"
    if (direction := it.choice("rz", "rm", "rp")) and kind == "f16":
        return operands.write(target, "u16", f"ptx_to_half({value}, ROUND_{direction.upper()})")
    if direction and kind == "f32":
        value = f"ptx_narrow({value}, ROUND_{direction.upper()})"
    return operands.write(target, kind, value, "ftz" in it.modifiers)


def _float(it: Instruction, operands: Operands) -> str:
    kind, sources = it.types[0], _sources(it, operands)
    if it.name == "neg":
        # By the bit, since TinyCC subtracts, which loses the sign of a zero or a NaN.
        source = operands.read(it.operands[1], unsigned(kind))
        return operands.write(it.operands[0], unsigned(kind), f"{source} ^ 1UL << {kind[1:]} - 1")
    if direction := it.choice("rz", "rm", "rp"):
        how = f"ROUNDED_{it.name.upper()}, ROUND_{direction.upper()}"
        value = f"ptx_rounded({how}, {', '.join([*sources, '0'][:3])})"
    else:
        value = _FLOAT[it.name].format(*sources, f="f" if kind == "f32" else "")
    if "NaN" in it.modifiers:
        value = f"{_unordered(*sources)} ? NAN : {value}"
    return _write_float(it, operands, value)


def _simple(it: Instruction, operands: Operands) -> str:
    kind = it.types[0]
    if kind[0] == "f":
        return _float(it, operands)
    if "cc" in it.modifiers:
        return _with_carry(it, operands)
    if it.choice("sat", "relu") or (it.name == "prmt" and len(it.modifiers) > 1):
        raise NotImplementedError
    first_count = _FIRST_COUNT.get(it.name, len(it.operands))
    sources = [
        operands.read(text, kind if index < first_count else "u32")
        for index, text in enumerate(it.operands[1:])
    ]
    form = "!{0}" if (it.name, kind) == ("not", "pred") else _INTEGER[it.name]
    value = form.format(*sources, bits=bits_of(kind), signed=int(kind[0] == "s"))
    return operands.write(it.operands[0], kind, value)


def _product(it: Instruction, a: str, b: str) -> str:
    kind = it.types[0]
    if "hi" in it.modifiers:
        return f"ptx_high_product({a}, {b}, {bits_of(kind)}, {int(kind[0] == 's')})"
    return f"(u64){a} * {b}"


def _multiply(it: Instruction, operands: Operands) -> str:
    kind = it.types[0]
    if kind[0] == "f" or "cc" in it.modifiers:
        return _simple(it, operands)
    value = _product(it, *_sources(it, operands)[:2])
    if "wide" in it.modifiers:
        kind = f"{kind[0]}{2 * bits_of(kind)}"
    if it.name == "mad":
        value += f" + {operands.read(it.operands[3], kind)}"
    return operands.write(it.operands[0], kind, value)


def _with_carry(it: Instruction, operands: Operands) -> str:
    """A difference is a sum with the complement, whose carry is the opposite of a borrow."""
    a, b, *addend = _sources(it, operands)
    flag = f"{operands.prefix}carry"
    carry, after = flag if it.name.endswith("c") else "0", "carry"
    if addend:
        a, b = _product(it, a, b), addend[0]
    elif it.name.startswith("sub"):
        b, carry, after = f"~(u64){b}", f"!{carry}", "!carry"
    value = f"ptx_add_with_carry({a}, {b}, {carry}, {bits_of(it.types[0])}, &carry)"
    kept = f"{flag} = {after};" if "cc" in it.modifiers else ""
    return f"{{ u32 carry; {operands.write(it.operands[0], it.types[0], value)} {kept} }}"


def _funnel_shift(it: Instruction, operands: Operands) -> str:
    low, high, count = _sources(it, operands)
    count = f"({count} & 31)" if "wrap" in it.modifiers else f"({count} < 32 ? {count} : 32)"
    both = f"((u64){high} << 32 | {low})"
    value = f"{both} << {count} >> 32" if "l" in it.modifiers else f"{both} >> {count}"
    return operands.write(it.operands[0], "u32", value)


def _find_bit(it: Instruction, operands: Operands) -> str:
    (source,) = _sources(it, operands)
    length = f"ptx_bit_length({source} < 0 ? ~{source} : {source})"
    if "shiftamt" in it.modifiers:
        return operands.write(
            it.operands[0], "u32", f"{length} ? {bits_of(it.types[0])} - {length} : -1"
        )
    return operands.write(it.operands[0], "u32", f"{length} - 1")


def _unordered(a: str, b: str) -> str:
    return f"({a} != {a} || {b} != {b})"


def _compare(it: Instruction, operands: Operands) -> str:
    kind, relation = it.types[-1], it.modifiers[0]
    a, b = (operands.read(text, kind, "ftz" in it.modifiers) for text in it.operands[1:3])
    if relation in ("nan", "num"):
        test = f"{'!' * (relation == 'num')}{_unordered(a, b)}"
    elif relation.endswith("u"):
        test = f"({_unordered(a, b)} || {a} {_RELATIONS[relation[:2]]} {b})"
    elif relation == "ne" and kind[0] == "f":
        test = f"({a} < {b} || {a} > {b})"
    else:
        test = f"({a} {_RELATIONS[relation]} {b})"
    if joined := it.choice("and", "or", "xor"):
        test = _INTEGER[joined].format(test, operands.read(it.operands[3], "pred"))
    if it.name == "set":
        true = "1" if it.types[0][0] == "f" else "-1"
        return operands.write(it.operands[0], it.types[0], f"({test}) ? {true} : 0")
    return operands.write(it.operands[0], "pred", test)


def _classify(it: Instruction, operands: Operands) -> str:
    forms = {"finite": "{0} - {0} == 0", "infinite": "fabs({0}) == INFINITY"}
    form = {**forms, "number": "{0} == {0}", "notanumber": "{0} != {0}"}[it.modifiers[0]]
    return operands.write(it.operands[0], "pred", form.format(*_sources(it, operands)))


def _select(it: Instruction, operands: Operands) -> str:
    kind = unsigned(it.types[0])
    a, b = (operands.read(text, kind) for text in it.operands[1:3])
    test = operands.read(it.operands[3], "pred")
    return operands.write(it.operands[0], kind, f"{test} ? {a} : {b}")


def _convert(it: Instruction, operands: Operands) -> str:
    kind, source_kind = it.types
    (value,) = _sources(it, operands)
    if whole := it.choice(*_TO_WHOLE):
        value = f"{_TO_WHOLE[whole]}({value})"
    if c_type(kind)[0] == "f":
        if it.choice("rz", "rm", "rp") and source_kind in ("s64", "u64"):
            raise NotImplementedError
        return _write_float(it, operands, value)
    if source_kind[0] == "f" or "sat" in it.modifiers:
        shape = f"{bits_of(kind)}, {int(kind[0] == 's')}, {bits_of(source_kind)}"
        value = f"ptx_to_integer({value}, {shape})"
    return operands.write(it.operands[0], kind, value)


ARITHMETIC: dict[str, Callable[[Instruction, Operands], str]] = {
    **dict.fromkeys([*_FLOAT, *_INTEGER], _simple),
    **dict.fromkeys(["mul", "mad"], _multiply),
    **dict.fromkeys(["addc", "subc", "madc"], _with_carry),
    **dict.fromkeys(["setp", "set"], _compare),
    "shf": _funnel_shift,
    "bfind": _find_bit,
    "testp": _classify,
    "selp": _select,
    "cvt": _convert,
}
