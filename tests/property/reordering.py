"""How far the order of a sum's terms can move a program's results.

Two orders of n terms differ by at most n * eps * sum(abs(terms)). Where the terms cancel, that is
far more than the sum itself shows, and later arithmetic may magnify it. So the rewrite is run again
with each of its new sums moved by that much.
"""

import ast

import numpy as np

SUMS = ("sum", "dot")


class SumFinder(ast.NodeTransformer):
    """Makes each sum on a line that the original lacks a call of `__moved__`."""

    def __init__(self, source, old_lines):
        lines = enumerate(source.split("\n"), 1)
        self.new_lines = {number for number, line in lines if line.strip() not in old_lines}

    def moved(self, node, name, arguments, keywords=()):
        if node.lineno not in self.new_lines:
            return node
        call = ast.Call(
            ast.Name("__moved__", ast.Load()), [ast.Constant(name), *arguments], list(keywords)
        )
        return ast.fix_missing_locations(ast.copy_location(call, node))

    def visit_BinOp(self, node):
        self.generic_visit(node)
        is_product = isinstance(node.op, ast.MatMult)
        return self.moved(node, "matmul", [node.left, node.right]) if is_product else node

    def visit_Call(self, node):
        self.generic_visit(node)
        module, _, name = ast.unparse(node.func).partition(".")
        is_sum = module == "np" and name in SUMS
        return self.moved(node, name, node.args, node.keywords) if is_sum else node


def with_moved_sums(source, old_lines):
    return SumFinder(source, old_lines).visit(ast.parse(source))


def moved_sum(signs, name, *operands, **options):
    function = getattr(np, name)
    total = function(*operands, **options)
    if np.asarray(total).dtype.kind not in "fc":
        return total
    with np.errstate(all="ignore"):
        terms = function(*(np.ones(np.shape(operand)) for operand in operands), **options)
        error = terms * np.finfo(total.dtype).eps * function(*map(np.abs, operands), **options)
        return total + next(signs) * error
