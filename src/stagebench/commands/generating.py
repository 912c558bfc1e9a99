"""The command that makes cases from the code at HEAD."""

from typing import Annotated

import typer

from stagebench.commands import sourcing
from stagebench.commands.output import BackEnd, say


def generate(
    context: typer.Context,
    repository: sourcing.RepositoryPath,
    into: sourcing.Into,
    test: sourcing.TestOption = None,
    setup: sourcing.SetupOption = None,
    image: sourcing.Image = None,
    service: sourcing.Services = None,
    env: sourcing.Variables = None,
    env_file: sourcing.EnvFile = None,
    system_package: sourcing.Packages = None,
    minutes: sourcing.Minutes = None,
    max_cases: Annotated[int, typer.Option(min=1, help="Stop after adding this many.")] = 400,
    seed: Annotated[int, typer.Option(help="The same seed gives the same cases.")] = 0,
    prompt_tokens: sourcing.PromptTokens = sourcing.PROMPT_TOKENS,
    sandbox: BackEnd = "auto",
) -> None:
    """Make private cases from a repository's code and tests at HEAD. Exits 1 if there is none."""
    from stagebench.cases.scaffold import create_suite
    from stagebench.generating.generate import Generation
    from stagebench.mining.git import Repository
    from stagebench.mining.parallel import TimedWork
    from stagebench.mining.quota import Quota
    from stagebench.mining.source import Source
    from stagebench.sandbox.choice import ready_sandbox, set_up_sandbox

    git, options = Repository(repository), sourcing.source_options(context)
    sourcing.refuse_inside(repository, into)
    ready, work = ready_sandbox(set_up_sandbox([sandbox], say)[0], say), TimedWork(minutes, say)
    generation = Generation(Source(git, create_suite(into), options, work.say, work.stop), work, seed)
    quota = Quota(generation.source, ["restore", "repair"], max_cases)
    with work:
        generation.source.open(ready)
        generation.run(quota.left)
    raise sourcing.leave(work, quota, has_cases=generation.finish())
