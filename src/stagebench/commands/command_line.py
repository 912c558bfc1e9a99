"""The commands. Each one imports what it needs when it runs, so that `--help` is quick."""

from typing import Annotated

import typer

from stagebench.commands import adding, cases, choosing, generating, results, running, sourcing, tuning

app = typer.Typer(
    help="Which model, on your own GPU, can be trusted with your code.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"stagebench {version('stagebench')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


for through_pytest in (choosing.choose, running.run):
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(through_pytest)
for command in (
    running.setup,
    running.doctor,
    adding.add,
    cases.init,
    cases.new,
    cases.cases,
    cases.prompt,
    cases.judge,
    cases.verify,
    results.report,
    results.compare,
    results.gate,
    results.rejudge,
    results.defect,
    sourcing.mine,
    generating.generate,
    sourcing.import_,
    sourcing.export,
    tuning.tune,
):
    app.command(command.__name__.rstrip("_"))(command)
