"""The commands. Each one imports what it needs when it runs, so that `--help` is quick."""

import typer

from stagebench.commands import adding, cases, choosing, generating, results, running, sourcing, tuning

app = typer.Typer(
    help="Which model, on your own GPU, can be trusted with your code.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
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
