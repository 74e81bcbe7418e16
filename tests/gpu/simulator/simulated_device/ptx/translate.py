"""Lays out a module's variables and functions in C."""

from simulated_device.ptx.arithmetic import ARITHMETIC
from simulated_device.ptx.effects import EFFECTS, WAITING
from simulated_device.ptx.operands import Operands, identifier, literal
from simulated_device.ptx.syntax import Function, Instruction, Module, Registers, Variable, parse

_TRANSLATORS = ARITHMETIC | EFFECTS
_ALIGNMENT = 16


def _array(variable: Variable, name: str) -> str:
    return f"u{variable.bits} {name}[{variable.count}] __attribute__((aligned({_ALIGNMENT})))"


def _static(variable: Variable) -> str:
    values = ", ".join(map(literal, variable.values)) or "0"
    return f"static {_array(variable, identifier(variable.name))} = {{{values}}};"


def _address_of_static(variable: Variable) -> str:
    return f"ptx_address({identifier(variable.name)})"


def _shared_layout(variables: list[Variable]) -> tuple[dict[str, str], int]:
    """Those that the launch sizes all start where the others end."""
    offsets, end = {}, 0
    shared = [variable for variable in variables if variable.space == "shared"]
    for variable in sorted(shared, key=lambda variable: variable.count is None):
        offsets[variable.name] = str(end)
        end += -(-variable.size // _ALIGNMENT) * _ALIGNMENT
    return offsets, end


def _instruction(it: Instruction, operands: Operands) -> str:
    try:
        code = _TRANSLATORS[it.name](it, operands)
    except (NotImplementedError, KeyError, ValueError) as error:
        raise NotImplementedError(f"the stand-in device lacks `{it}`") from error
    return f"if ({operands.read(it.guard, 'pred')}) {{ {code} }}" if it.guard else code


def _signature(function: Function) -> str:
    passed = [] if function.is_kernel else function.parameters
    listed = ", ".join(["Thread *thread", *(f"void *{identifier(p.name)}" for p in passed)])
    return f"static Status {identifier(function.name)}({listed})"


class _Definition:
    """One function. Its frame outlives the call only if it waits, which only a kernel may."""

    def __init__(self, function: Function, module: Module) -> None:
        self._function = function
        self._module = module
        self._body = function.body or []
        self._waits = any(isinstance(s, Instruction) and s.name in WAITING for s in self._body)
        if self._waits and not function.is_kernel:
            raise NotImplementedError(f"{function.name} waits for other threads, and is no kernel")
        own = [statement for statement in self._body if isinstance(statement, Variable)]
        offsets, self._shared_bytes = _shared_layout(module.variables + own)
        addresses = {variable.name: _address_of_static(variable) for variable in module.variables}
        for index, parameter in enumerate(function.parameters):
            given = f"thread->block->parameters[{index}]"
            addresses[parameter.name] = given if function.is_kernel else identifier(parameter.name)
        self._operands = Operands("frame->" if self._waits else "frame.", addresses | offsets)
        self._arrays: list[str] = []

    def _declare(self, variable: Variable) -> str:
        if variable.space in ("global", "const"):
            self._operands.addresses[variable.name] = _address_of_static(variable)
            return _static(variable)
        if variable.space != "shared":
            # Each call declares its arguments anew, under the same names.
            name = f"array_{len(self._arrays)}"
            self._arrays.append(f"{_array(variable, name)};")
            self._operands.addresses[variable.name] = f"frame->{name}" if self._waits else name
        return ""

    def _statements(self) -> list[str]:
        lines = []
        for statement in self._body:
            if isinstance(statement, Instruction):
                lines.append(_instruction(statement, self._operands))
            elif isinstance(statement, Variable):
                lines.append(self._declare(statement))
            elif isinstance(statement, Registers):
                self._operands.declare(statement)
            elif statement == "{":
                self._operands.scopes.append({})
            elif statement == "}":
                self._operands.scopes.pop()
            else:
                lines.append(f"{identifier(statement[:-1])}:;")
        return lines

    def _descriptor(self, frame: str) -> str:
        name = self._function.name
        has_state = any(
            variable.space == "global"
            and not variable.values
            and variable.name in self._module.used
            for variable in self._module.variables
        )
        fields = identifier(name), f"sizeof({frame})" if self._waits else 0, self._shared_bytes
        return f"const Kernel kernel_{name} = {{{', '.join(map(str, fields))}, {has_state:d}}};"

    def lines(self) -> list[str]:
        statements = self._statements()
        frame = f"struct {identifier(self._function.name)}"
        fields = ["u32 carry;", *(f"Register {name};" for name in sorted(self._operands.used))]
        if self._waits:
            fields += self._arrays
            cases = (f"case {n}: goto resume_{n};" for n in range(1, self._operands.waits + 1))
            start = [f"{frame} *restrict frame = thread->frame;", "switch (thread->resume) {"]
            start += [*cases, "}"]
        else:
            start = [f"{frame} frame;", *self._arrays]
        lines = [f"{frame} {{", *fields, "};", _signature(self._function), "{"]
        lines += [*start, *statements, "return THREAD_DONE;", "}"]
        return [*lines, self._descriptor(frame)] if self._function.is_kernel else lines


def translate(ptx: str) -> str:
    """Raises NotImplementedError for an instruction that it does not know."""
    module = parse(ptx)
    lines = [_static(variable) for variable in module.variables if variable.space != "shared"]
    for function in module.functions:
        if function.body is not None:
            lines += _Definition(function, module).lines()
        elif function.is_external:
            # Such as a failed assertion's.
            lines.append(f"{_signature(function)} {{ return THREAD_TRAPPED; }}")
        else:
            lines.append(f"{_signature(function)};")
    return "\n".join(lines) + "\n"
