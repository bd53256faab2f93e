"""C's statements, as jumps."""

from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.assertions.tree import all_of
from scoring.programs.c.arithmetic import negation, promoted, truth
from scoring.programs.c.lowering.access import Access, located
from scoring.programs.c.lowering.bindings import FLOATS, Binding, Cell
from scoring.programs.c.lowering.contracts import Contracts
from scoring.programs.c.lowering.declarations import Declarations
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft, Item, LoopSite, Mark, jump_unless
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.jumps import Spot, skipped_declarations
from scoring.programs.c.lowering.library import Library
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.storage import Stored, leaves_of
from scoring.programs.c.parser import RANGE
from scoring.programs.c.syntax import runs_once
from scoring.programs.form import Choose, Jump


@dataclass
class Statements:
    draft: Draft
    names: Names
    declarators: Declarators
    memory: Memory
    access: Access
    expressions: Expressions
    contracts: Contracts
    declarations: Declarations
    library: Library

    def statement(self, node: c_ast.Node | None) -> None:
        if node is None:
            return
        self.draft.spend(node)
        jumps = self.names.frame.jumps
        match node:
            case c_ast.Compound():
                with self.names.block():
                    for each in self.contracts.among(node.block_items or ()):
                        self.statement(each)
            case c_ast.Decl() | c_ast.Typedef():
                self.declarations.declare_local(node)
            case c_ast.DeclList():
                for each in node.decls:
                    self.declarations.declare_local(each)
            case c_ast.If():
                with self.names.block():
                    self._if(node)
            case c_ast.While() | c_ast.For() | c_ast.DoWhile():
                with self.names.block():
                    self._loop(node)
            case c_ast.Switch():
                with self.names.block():
                    self._switch(node)
            case c_ast.Case() | c_ast.Default():
                if not jumps.switches:
                    raise self.draft.refusal("this case is not within a switch", node)
                jumps.switches[-1].append(self._spot(node))
                for each in self.contracts.among(node.stmts or ()):
                    self.statement(each)
            case c_ast.Break() | c_ast.Continue():
                targets = jumps.breaks if isinstance(node, c_ast.Break) else jumps.continues
                if not targets:
                    raise self.draft.refusal(f"this {type(node).__name__.lower()} is not within a loop", node)
                self.draft.emit(Jump(self.draft.line(node), targets[-1]))
            case c_ast.Return():
                self._return(node)
            case c_ast.Label():
                if node.name in jumps.labels:
                    raise self.draft.refusal(f'there are two labels "{node.name}"', node)
                jumps.labels[node.name] = self._spot(node)
                self.contracts.label(node)
                self.statement(node.stmt)
            case c_ast.Goto():
                jumps.gotos.append(self._spot(node))
            case c_ast.Pragma():
                if annotation := self.draft.unit.annotation(node):
                    self.contracts.annotation(annotation)
            case c_ast.EmptyStatement() | c_ast.StaticAssert():
                pass
            case _:
                self.expressions.effect(node)

    def settle_gotos(self) -> None:
        self.names.frame.jumps.settle(
            self.names.lifetimes, lambda at, *ends: self._head(at.node, at.names, at.gap, *ends)
        )

    def return_anything(self, node: c_ast.Node) -> None:
        result, label = self.names.frame.result, f"the result of {self.names.frame.function}()"
        if isinstance(result, Stored):
            self.access.pointers.objects.fill(result.storage, result.type, node, label, zeroed=False)
        elif result:
            self.draft.emit(Choose(self.draft.line(node), result.variable, label))

    def _spot(self, node: c_ast.Node) -> Spot:
        blocks = reversed(self.names.frame.names.maps)
        named = [pair for block in blocks for name, each in block.items() for pair in _cells_in(name, each)]
        self.draft.spend(node, len(named) // 4)
        declared = {cell: name for name, cell in named if not cell.lasting}
        names = self.names.in_scope() if isinstance(node, c_ast.Label) else {}
        loops, index = frozenset(map(id, self.names.frame.loops)), len(self.draft.items)
        return Spot(
            node,
            self.draft.line(node),
            self.draft.gap(),
            index,
            declared,
            names,
            loops,
            tuple(self.names.lifetimes.blocks),
        )

    def _head(self, node: c_ast.Node, names: dict[str, Binding], gap: list[Item], start: int, end: int) -> LoopSite:
        columns = self.names.columns(names)
        cells = columns.cells
        firsts = {at(name, "Pre"): (self.names.first_value(name), name) for name in self.names.inputs_among(cells)}
        firsts |= self.contracts.labelled_columns(node, cells)
        site = LoopSite(
            node,
            self.draft.line(node),
            self.names.frame.function,
            cells,
            firsts,
            names,
            columns.regions,
            columns.objects,
        )
        return self.draft.head(gap, site, start, end)

    def _if(self, node: c_ast.If) -> None:
        otherwise, past = self.draft.label(), self.draft.label()
        if node.iftrue is None or isinstance(node.iftrue, c_ast.EmptyStatement):
            self.expressions.jump_on(node.cond, True, past)
        else:
            self.expressions.jump_on(node.cond, False, otherwise)
            self.statement(node.iftrue)
            self.draft.emit(Jump(self.draft.line(node), past), Mark(otherwise))
        self.statement(node.iffalse)
        self.draft.emit(Mark(past))

    def _loop(self, node: c_ast.While | c_ast.For | c_ast.DoWhile) -> None:
        frame, tests_first = self.names.frame, not isinstance(node, c_ast.DoWhile)
        start, onward, end = self.draft.label(), self.draft.label(), self.draft.label()
        self.statement(getattr(node, "init", None))
        if not runs_once(node):
            frame.loops.append(self._head(node, self.names.in_scope(), self.draft.gap(), start, end))
            outer = self.contracts.start_pass(node)
        if tests_first and node.cond:
            self.expressions.jump_on(node.cond, False, end)
        frame.jumps.breaks.append(end)
        frame.jumps.continues.append(onward)
        self.statement(node.stmt)
        frame.jumps.breaks.pop()
        frame.jumps.continues.pop()
        self.draft.emit(Mark(onward))
        self.names.lifetimes.end_inner_blocks()
        if not runs_once(node):
            self.statement(getattr(node, "next", None))
            if not tests_first:
                self.expressions.jump_on(node.cond, False, end)
            self.draft.emit(Jump(self.draft.line(node), start))
            frame.loops.pop()
            frame.moments |= outer
        self.draft.emit(Mark(end))

    def _switch(self, node: c_ast.Switch) -> None:
        jumps, end, arithmetic = self.names.frame.jumps, self.draft.label(), self.draft.arithmetic
        tested = self.expressions.value(node.cond)
        tested = tested if tested.node.op == "var" else self.memory.pinned(tested, node)
        dispatch = self._spot(node)
        jumps.switches.append([])
        jumps.breaks.append(end)
        self.statement(node.stmt)
        jumps.breaks.pop()
        cases, default = jumps.switches.pop(), end
        dispatch.gap.extend(skipped_declarations(dispatch, cases))
        for case in cases:
            case.gap.append(mark := Mark(self.draft.label()))
            if isinstance(case.node, c_ast.Default):
                default = mark.label
                continue
            wanted = case.node.expr
            ends = {">=": wanted.left, "<=": wanted.right} if getattr(wanted, "op", "") == RANGE else {"==": wanted}
            values = (
                arithmetic.convert(self.expressions.fixed(x, "a case"), promoted(tested.type)) for x in ends.values()
            )
            matches = all_of([truth(arithmetic.binary(op, tested, x).node) for op, x in zip(ends, values, strict=True)])
            dispatch.gap.extend(jump_unless(case.line, negation(matches), mark.label))
        dispatch.gap.append(Jump(dispatch.line, default))
        self.draft.emit(Mark(end))

    def _return(self, node: c_ast.Return) -> None:
        frame, line = self.names.frame, self.draft.line(node)
        function = self.draft.unit.functions[frame.function]
        if node.expr and frame.result is None and self.declarators.returned(function) == FLOATS:
            self.library.discard([node.expr])
        elif frame.result is None:
            self.statement(node.expr)
        elif node.expr is None:
            self.return_anything(node)
        else:
            self.access.store(located(frame.result), self.expressions.evaluate(node.expr), node)
        self.draft.emit(Jump(line, frame.exit))


def _cells_in(name: str, binding: Binding) -> list[tuple[str, Cell]]:
    if isinstance(binding, Stored):
        return [(f"{name}{path}", leaf) for path, leaf, _ in leaves_of(binding.storage) if isinstance(leaf, Cell)]
    return [(name, binding)] if isinstance(binding, Cell) else []
