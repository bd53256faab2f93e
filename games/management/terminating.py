"""What `prove`, `judge` and `detect` print about termination."""

from rich.console import Console

from scoring.judging.display import in_words
from scoring.judging.moves import Json


def show_termination(result: Json, console: Console) -> None:
    if result["termination"] == "none":
        return
    console.print(f"Termination: {result['termination']}", style="bold")
    for each in result["arguments"]:
        finder = f"  ({each['detector']})" if each["detector"] else ""
        console.print(f"  {each['loop']}: {each['text']}{finder}")
        if each["needs"]:
            console.print(f"    It needs: {'; '.join(each['needs'])}", style="dim")
        if witness := each["witness"]:
            inputs = ", ".join(f"{x['name']} = {x['value']}" for x in witness["inputs"]) or "none"
            console.print(f"    A run gets to {in_words(witness['state']) or 'it'}. Inputs: {inputs}")
