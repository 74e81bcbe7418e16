"""The instructions that move data, branch or wait. Each function gives C statements."""

from collections.abc import Callable

from simulated_device.ptx.operands import Operands, c_type, identifier, unsigned
from simulated_device.ptx.syntax import Instruction, bits_of, items_of

# One thread runs at a time, so a load and a store are atomic.
_ATOMICS = {
    "add": "old + {0}",
    "min": "old < {0} ? old : {0}",
    "max": "old > {0} ? old : {0}",
    "and": "old & {0}",
    "or": "old | {0}",
    "xor": "old ^ {0}",
    "exch": "{0}",
    "inc": "old >= {0} ? 0 : old + 1",
    "dec": "!old || old > {0} ? {0} : old - 1",
    "cas": "old == {0} ? {1} : old",
}


def _as_stored(kind: str) -> str:
    return c_type(kind) if kind[0] == "s" else unsigned(kind)


def _load(it: Instruction, operands: Operands) -> str:
    kind = _as_stored(it.types[0])
    targets = enumerate(items_of(it.operands[0]))
    loads = " ".join(operands.write(name, kind, f"from[{index}]") for index, name in targets)
    return f"{{ {kind} *from = {operands.pointer(it, it.operands[1], kind)}; {loads} }}"


def _store(it: Instruction, operands: Operands) -> str:
    kind = _as_stored(it.types[0])
    to = operands.pointer(it, it.operands[0], kind)
    sources = enumerate(items_of(it.operands[1]))
    return " ".join(f"{to}[{index}] = {operands.read(text, kind)};" for index, text in sources)


def _move(it: Instruction, operands: Operands) -> str:
    """Either side may be a vector of the other's parts."""
    kind = "pred" if it.types[0] == "pred" else unsigned(it.types[0])
    targets, sources = map(items_of, it.operands)
    width = bits_of(kind) // max(len(targets), len(sources))
    if len(sources) > 1:
        parts = [
            f"(u64){operands.read(s, f'u{width}')} << {i * width}" for i, s in enumerate(sources)
        ]
        return operands.write(targets[0], kind, " | ".join(parts))
    value = operands.read(sources[0], kind)
    if len(targets) == 1:
        return operands.write(targets[0], kind, value)
    return " ".join(
        operands.write(name, f"u{width}", f"{value} >> {i * width}")
        for i, name in enumerate(targets)
    )


def _convert_address(it: Instruction, operands: Operands) -> str:
    """An address in shared memory is an offset. All others are the host's own."""
    value = operands.read(it.operands[1], "u64")
    if "shared" in it.modifiers:
        value += f" {'-' if 'to' in it.modifiers else '+'} (u64)thread->block->shared"
    return operands.write(it.operands[0], "u64", value)


def _test_address(it: Instruction, operands: Operands) -> str:
    offset = f"{operands.read(it.operands[1], 'u64')} - (u64)thread->block->shared"
    test = {"shared": f"{offset} < 1 << 16", "global": f"{offset} >= 1 << 16", "local": "0"}
    return operands.write(it.operands[0], "pred", test[it.modifiers[0]])


def _atomic(it: Instruction, operands: Operands) -> str:
    target, address, *sources = it.operands if it.name == "atom" else ["_", *it.operands]
    kind = c_type(it.types[0])
    new = _ATOMICS[it.choice(*_ATOMICS) or ""].format(*(operands.read(s, kind) for s in sources))
    held = kind
    if kind == "f16":
        held, new = "u16", f"ptx_to_half({new.replace('old', 'ptx_from_half(old)')}, ROUND_RN)"
    pointer = operands.pointer(it, address, held)
    result = operands.write(target, held, "old")
    return f"{{ {held} *at = {pointer}, old = *at; *at = {new}; {result} }}"


def _call(it: Instruction, operands: Operands) -> str:
    (callee,) = (text for text in it.operands if text[0] != "(")
    arguments = [name for text in it.operands if text[0] == "(" for name in items_of(text)]
    listed = ", ".join(["thread", *(operands.addresses[name] for name in arguments)])
    return f"if ({identifier(callee)}({listed}) == THREAD_TRAPPED) return THREAD_TRAPPED;"


def _barrier(it: Instruction, operands: Operands) -> str:
    if "sync" not in it.modifiers:
        raise NotImplementedError
    return operands.wait("THREAD_AT_WARP" if "warp" in it.modifiers else "THREAD_AT_BARRIER")


def _meet(operands: Operands, offer: str) -> str:
    return f"thread->offer = {offer}; {operands.wait('THREAD_AT_WARP')}"


def _shuffle(it: Instruction, operands: Operands) -> str:
    target, _, in_range = it.operands[0].partition("|")
    offer, step, bounds = (operands.read(text, "u32") for text in it.operands[1:4])
    mode = str(it.choice("up", "down", "bfly", "idx")).upper()
    lane = f"int lane = ptx_source_lane(thread, SHUFFLE_{mode}, {step}, {bounds});"
    value = operands.write(target, "u32", "lane < 0 ? thread->offer : thread->block->offers[lane]")
    flag = operands.write(in_range or "_", "pred", "lane >= 0")
    return f"{_meet(operands, offer)} {{ {lane} {value} {flag} }}"


def _vote(it: Instruction, operands: Operands) -> str:
    mask = operands.read(it.operands[2], "u32")
    ayes, noes = (f"(ptx_lanes_offering(thread, {vote}) & {mask})" for vote in (1, 0))
    results = {"ballot": ayes, "any": f"!!{ayes}", "all": f"!{noes}", "uni": f"!{ayes} || !{noes}"}
    result = operands.write(it.operands[0], it.types[0], results[it.choice(*results) or ""])
    return _meet(operands, operands.read(it.operands[1], "pred")) + result


def _active_mask(it: Instruction, operands: Operands) -> str:
    return _meet(operands, "0") + operands.write(it.operands[0], "u32", "thread->block->lanes_met")


WAITING = {
    "bar": _barrier,
    "barrier": _barrier,
    "shfl": _shuffle,
    "vote": _vote,
    "activemask": _active_mask,
}
EFFECTS: dict[str, Callable[[Instruction, Operands], str]] = {
    **WAITING,
    **dict.fromkeys(["ld", "ldu"], _load),
    **dict.fromkeys(["atom", "red"], _atomic),
    **dict.fromkeys(["ret", "exit"], lambda *_: "return THREAD_DONE;"),
    **dict.fromkeys(["membar", "fence"], lambda *_: ""),
    "st": _store,
    "mov": _move,
    "cvta": _convert_address,
    "isspacep": _test_address,
    "call": _call,
    "bra": lambda it, _: f"goto {identifier(it.operands[0])};",
    "trap": lambda *_: "return THREAD_TRAPPED;",
}
