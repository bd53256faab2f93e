"""Short ways to read and run a piece of C."""

from scoring.judging.display import shown_state
from scoring.programs.c.front_end import read_program
from scoring.programs.form import Allocate, Choose
from scoring.programs.runs.interpreter import Interpreter


def program_of(source, **options):
    return read_program(source, "loop.c", **options)


def run(source, inputs=None, **options):
    """`inputs` gives the values of each input by its label: one value, or a list."""
    program, script = program_of(source, **options), {}
    for position, each in enumerate(program.code):
        if isinstance(each, Choose | Allocate) and each.label in (inputs or {}):
            values = inputs[each.label]
            script[position] = values if isinstance(values, list) else [values]
    return program, Interpreter(program).run(script)


def states(source, inputs=None, **options):
    """Each row of a run, as its visible columns by name."""
    program, result = run(source, inputs, **options)
    return [
        {
            each.name: value
            for each, value in zip(program.scopes[loop].columns, row.state, strict=True)
            if not each.earlier
        }
        for loop, row in result.rows
    ]


def after(statements, before="", inputs=None, **options):
    """The variables once these statements of main have run."""
    return states(f"{before}\nint main() {{ {statements}\n while (0); }}", inputs, **options)[-1]


def shown(source, inputs=None, **options):
    """Each row of a run, as players see it."""
    program, result = run(source, inputs, **options)
    return [shown_state(row.state, program.scopes[loop]) for loop, row in result.rows]
