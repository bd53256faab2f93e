"""Puts the parts of lowering together. Each is given the parts that it uses, which are made before it.

C's grammar is circular: a type may hold an expression, and an expression a call or a statement. Where a part needs a
later one, it is given just that function.
"""

from scoring.errors import Refusal
from scoring.programs.c.arithmetic import Arithmetic
from scoring.programs.c.lowering.access import Access
from scoring.programs.c.lowering.allocation import Allocation
from scoring.programs.c.lowering.calls import Calls
from scoring.programs.c.lowering.contracts import Contracts
from scoring.programs.c.lowering.declarations import Declarations
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.expressions import Expressions, Later
from scoring.programs.c.lowering.flow import review
from scoring.programs.c.lowering.heap import Heap
from scoring.programs.c.lowering.initialisers import Initialisers
from scoring.programs.c.lowering.inputs import EntryInputs
from scoring.programs.c.lowering.library import Library
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.objects import Objects
from scoring.programs.c.lowering.plan import Plan
from scoring.programs.c.lowering.pointers import Pointers
from scoring.programs.c.lowering.statements import Statements
from scoring.programs.c.lowering.string_calls import StringCalls
from scoring.programs.c.syntax import Function, Unit

MAX_PASSES = 40


def lower(unit: Unit, entry: Function) -> Expressions:
    """Write the entry into a draft. Gives the part that lowers expressions, now in the scope of the whole file."""
    plan = Plan()
    for _ in range(MAX_PASSES):
        plan.begin_pass()
        draft = Draft(unit, Arithmetic(unit.options.integers, unit.options.data_model), plan)
        try:
            expressions = _one_pass(draft, entry)
            review(draft)
        except Refusal:
            # A pass that has learned something may have gone wrong for want of it.
            if not plan.is_general:
                plan.generalise()
            elif not plan.has_changed:
                raise
        if not plan.has_changed:
            return expressions
    raise Refusal(f"the chains of pointers that are set from later ones pass the limit of {MAX_PASSES}")


def _one_pass(draft: Draft, entry: Function) -> Expressions:
    names = Names(draft, draft.globals)
    memory, contracts = Memory(draft, names), Contracts(draft, names)
    declarators = Declarators(draft, names, lambda *a: expressions.fixed(*a), lambda a: expressions.type_of(a))
    objects = Objects(draft, names, memory, lambda a: expressions.value(a))
    access = Access(draft, names.lifetimes, memory, Pointers(draft, objects))
    later: Later = Later(
        lambda *a: calls.call(*a),
        lambda a: statements.statement(a),
        lambda *a: allocation.point(*a),
        lambda a: declarations.compound_literal(a),
    )
    expressions: Expressions = Expressions(draft, names, declarators, memory, objects, access, later)
    allocation = Allocation(draft, names, memory, expressions)
    initialisers = Initialisers(draft, access, expressions)
    inputs = EntryInputs(draft, objects, access, expressions, contracts)
    declarations: Declarations = Declarations(
        draft, names, declarators, memory, expressions, allocation, objects, initialisers, inputs
    )
    heap = Heap(draft, names, objects, access, expressions, allocation)
    strings = StringCalls(draft, access, expressions, allocation, heap)
    library = Library(draft, names, declarators, memory, access, expressions, heap, strings)
    statements = Statements(draft, names, declarators, memory, access, expressions, contracts, declarations, library)
    calls = Calls(
        draft, names, declarators, memory, expressions, contracts, declarations, library, statements, objects, access
    )
    calls.enter(entry)
    return expressions
