"""Puts the parts of lowering together. Each is given the parts that it uses, which are made before it.

C's grammar is circular: a type may hold an expression, and an expression a call or a statement. Where a part needs a
later one, it is given just that function.
"""

from scoring.programs.c.lowering.allocation import Allocation
from scoring.programs.c.lowering.calls import Calls
from scoring.programs.c.lowering.contracts import Contracts
from scoring.programs.c.lowering.declarations import Declarations
from scoring.programs.c.lowering.declarators import Declarators
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.expressions import Expressions, Later
from scoring.programs.c.lowering.library import Library
from scoring.programs.c.lowering.memory import Memory
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.statements import Statements
from scoring.programs.c.syntax import Function


def lower(draft: Draft, entry: Function) -> Expressions:
    """Write the entry into the draft. Gives the part that lowers expressions, now in the scope of the whole file."""
    names = Names(draft, draft.globals)
    memory, contracts = Memory(draft, names), Contracts(draft, names)
    declarators = Declarators(draft, names, lambda *a: expressions.fixed(*a))
    later: Later = Later(lambda *a: calls.call(*a), lambda a: statements.statement(a), lambda *a: allocation.point(*a))
    expressions: Expressions = Expressions(draft, names, declarators, memory, later)
    allocation = Allocation(draft, names, memory, expressions, contracts)
    declarations = Declarations(draft, names, declarators, memory, expressions, allocation)
    library = Library(draft, names, declarators, memory, expressions)
    statements = Statements(draft, names, declarators, memory, expressions, contracts, declarations, library)
    calls = Calls(draft, names, declarators, memory, expressions, contracts, declarations, library, statements)
    calls.enter(entry)
    return expressions
