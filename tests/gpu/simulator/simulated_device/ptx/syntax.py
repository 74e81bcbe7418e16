"""Reads PTX into variables and functions, whose bodies are flat lists of statements."""

import functools
import re
from dataclasses import dataclass, field

_NOISE = re.compile(r"//.*|^\s*\.(?:version|target|address_size|loc|file|pragma)\b.*", re.M)
_HEADER = re.compile(
    r"\s*(?P<linkage>(?:\.\w+\s+)*?)\.(?P<kind>entry|func)\s*(?:\((?P<results>[^)]*)\))?\s*"
    r"(?P<name>[\w$]+)\s*(?:\((?P<parameters>[^)]*)\))?[^{;]*(?P<end>[{;])"
)
_STATEMENT = re.compile(r"\s*(?:([{}]|[\w$]+:(?!:))|([^;]+);)")
_VARIABLE = re.compile(
    r"\.(?P<space>param|local|shared|global|const)\b.*?\.[usbf](?P<bits>\d+)\s+"
    r"(?:\.\w+\s*(?:\d+\s+)?)*(?P<name>[\w$%]+)\s*(?:\[(?P<count>\d*)\])?\s*(?:=(?P<values>.*))?",
    re.S,
)
_REGISTERS = re.compile(r"\.reg\s*\.(\w+)\s+(.*)", re.S)
_INSTRUCTION = re.compile(r"(?:@(\S+)\s+)?([\w.:]+)(.*)", re.S)
_OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|[^,]+")
_TYPE = re.compile(r"(?:[usb]|b?f)(?:8|16|32|64|128)(?:x2)?|pred")


def bits_of(kind: str) -> int:
    """A predicate is held as an int."""
    return 32 if kind == "pred" else int(kind[1:])


def items_of(operand: str) -> list[str]:
    """Of a vector or a list of arguments. Anything else is its own only item."""
    return [item for item in operand.strip("{}()").split(",") if item]


@dataclass
class Variable:
    space: str
    name: str
    bits: int
    count: int | None  # None where the launch gives the size
    values: list[str]

    @property
    def size(self) -> int:
        return (self.count or 0) * self.bits // 8


@dataclass
class Registers:
    kind: str
    names: list[str]  # `%r<9>` stands for %r0 to %r8


@dataclass
class Instruction:
    guard: str | None
    name: str
    modifiers: list[str]
    types: list[str]
    operands: list[str]

    def choice(self, *among: str) -> str | None:
        return next((modifier for modifier in self.modifiers if modifier in among), None)

    def __str__(self) -> str:
        return f"{'.'.join([self.name, *self.modifiers])} {', '.join(self.operands)}"


# A string is a brace or a label.
Statement = str | Variable | Registers | Instruction


@dataclass
class Function:
    name: str
    is_kernel: bool
    parameters: list[Variable]  # results first
    body: list[Statement] | None = None  # None for a prototype
    is_external: bool = False


@dataclass
class Module:
    variables: list[Variable] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    @functools.cached_property
    def used(self) -> set[str]:
        """The names that some instruction mentions."""
        statements = (statement for function in self.functions for statement in function.body or ())
        operands = (
            text for it in statements if isinstance(it, Instruction) for text in it.operands
        )
        return set(re.findall(r"[\w$]+", " ".join(operands)))


def _variable(text: str) -> Variable:
    found = _VARIABLE.search(text)
    if not found:
        raise NotImplementedError(text)
    count = 1 if found["count"] is None else int(found["count"]) if found["count"] else None
    values = items_of("".join((found["values"] or "").split()))
    return Variable(found["space"], found["name"], int(found["bits"]), count, values)


def _statement(text: str) -> Statement:
    if found := _REGISTERS.match(text):
        return Registers(found[1], items_of("".join(found[2].split())))
    if text.startswith(".") or not (found := _INSTRUCTION.match(text)):
        return _variable(text)
    name, *modifiers = found[2].split(".")
    types = list(filter(_TYPE.fullmatch, modifiers))
    return Instruction(
        found[1], name, modifiers, types, _OPERAND.findall("".join(found[3].split()))
    )


def _body(text: str, at: int) -> tuple[list[Statement], int]:
    body: list[Statement] = []
    depth = 1
    while found := _STATEMENT.match(text, at):
        at = found.end()
        depth += {"{": 1, "}": -1}.get(found[1], 0)
        if not depth:
            break
        body.append(found[1] or _statement(found[2]))
    return body, at


def parse(ptx: str) -> Module:
    text, module, at = _NOISE.sub("", ptx).rstrip(), Module(), 0
    while at < len(text):
        if header := _HEADER.match(text, at):
            declared = f"{header['results'] or ''},{header['parameters'] or ''}".split(",")
            parameters = [_variable(item) for item in declared if item.strip()]
            function = Function(header["name"], header["kind"] == "entry", parameters)
            function.is_external = "extern" in header["linkage"]
            module.functions.append(function)
            at = header.end()
            if header["end"] == "{":
                function.body, at = _body(text, at)
        else:
            end = text.index(";", at)
            module.variables.append(_variable(text[at:end]))
            at = end + 1
    return module
