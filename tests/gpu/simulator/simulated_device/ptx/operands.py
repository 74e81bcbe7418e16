"""Spells the reading and writing of one function's operands in C."""

import re

from simulated_device.ptx.syntax import Instruction, Registers, bits_of

_SPECIAL = {
    "WARP_SZ": "WARP_SIZE",
    "%laneid": "thread->laneid",
    "%lanemask_lt": "((1U << thread->laneid) - 1)",
    **{f"%tid.{axis}": f"thread->tid.{axis}" for axis in "xyz"},
    **{
        f"%{name}.{axis}": f"thread->block->{name}.{axis}"
        for name in ("ntid", "ctaid", "nctaid")
        for axis in "xyz"
    },
}


def identifier(name: str) -> str:
    return "v_" + re.sub(r"[%$.]", "_", name)


def c_type(kind: str) -> str:
    if kind.endswith(("x2", "128")) or kind.startswith("bf"):
        raise NotImplementedError(kind)
    return "u32" if kind == "pred" else kind.replace("b", "u")


def unsigned(kind: str) -> str:
    return f"u{bits_of(c_type(kind))}"


def literal(text: str) -> str:
    """A float is given by its bits, and so it stays."""
    return f"0x{text[2:]}UL" if text[:2].lower() in ("0f", "0d") else f"{text.rstrip('U')}UL"


class Operands:
    """Registers are the fields of a frame, which is named by `prefix`."""

    def __init__(self, prefix: str, addresses: dict[str, str]) -> None:
        self.prefix = prefix
        self.addresses = addresses
        self.used: set[str] = set()
        self.waits = 0
        # For each open brace, the types of the registers declared there.
        self.scopes: list[dict[str, str]] = [{}]

    def declare(self, registers: Registers) -> None:
        for name in registers.names:
            stem, bracket, _ = name.partition("<")
            self.scopes[-1][stem + bracket] = registers.kind

    def _declaration(self, name: str) -> tuple[int, str]:
        """Its depth and type, which is empty for what is no register."""
        numbered = name.rstrip("0123456789") + "<"
        for depth in reversed(range(len(self.scopes))):
            if kind := self.scopes[depth].get(name) or self.scopes[depth].get(numbered):
                return depth, kind
        return 0, ""

    def _kind(self, name: str) -> str:
        return self._declaration(name)[1]

    def _field(self, name: str, kind: str) -> str:
        self.used.add(field := f"{identifier(name)}_{self._declaration(name)[0]}")
        return f"{self.prefix}{field}.{kind}"

    def read(self, text: str, kind: str, flushes: bool = False) -> str:
        """A half comes as a float."""
        if text[0] == "!":
            return f"!{self.read(text[1:], kind)}"
        if kind == "f16":
            return f"ptx_from_half({self.read(text, 'u16')})"
        if kind == "f32" and flushes:
            return f"ptx_flush({self.read(text, kind)})"
        if self._kind(text):
            return self._field(text, c_type(kind))
        if text[0] in "-0123456789":
            if kind == "pred":
                return str(int(text != "0"))
            bits = literal(text)
            return f"ptx_{kind}_of({bits})" if kind[0] == "f" else f"(({c_type(kind)}){bits})"
        name, _, offset = text.partition("+")
        return f"(({c_type(kind)}){_SPECIAL.get(name) or self.addresses[name]} + {offset or 0})"

    def write(self, name: str, kind: str, value: str, flushes: bool = False) -> str:
        """An integer is extended to the register's width."""
        if name == "_":
            return ""
        if kind == "f16":
            return self.write(name, "u16", f"ptx_to_half({value}, ROUND_RN)")
        if kind[0] == "f":
            value = f"ptx_flush({value})" if kind == "f32" and flushes else value
            return f"{self._field(name, kind)} = {value};"
        return f"{self._field(name, unsigned(self._kind(name)))} = ({c_type(kind)})({value});"

    def pointer(self, instruction: Instruction, text: str, kind: str) -> str:
        base, _, offset = text.strip("[]").partition("+")
        if instruction.choice("shared", "shared::cta"):
            place = f"(u32)({self.read(base, 'u32')} + {offset or 0})"
            return f"(({kind} *)(thread->block->shared + {place}))"
        return f"(({kind} *)({self.read(base, 'u64')} + {offset or 0}))"

    def wait(self, status: str) -> str:
        self.waits += 1
        return f"thread->resume = {self.waits}; return {status}; resume_{self.waits}:;"
