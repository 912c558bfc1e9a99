"""What surrounds an agent's model."""

import re

from stagebench.records.base import Frozen

_TUNED_FOR = re.compile(r"<!-- stagebench: tuned for (.*) with (\d+) steps(?:, unproved)? -->\n*")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_DESCRIPTION = re.compile(r"^description:[ \t]*(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_LONGEST_DESCRIPTION, _LONGEST_FIRST_LINE = 1024, 160


class AgentConfig(Frozen):
    """An entry's agent settings with their files read, so that a run records exactly what it used."""

    steps: int = 50
    guidance: str = ""
    harness: dict[str, str] = {}
    command: str | None = None
    setup: str | None = None
    env: dict[str, str] = {}
    seconds: float = 1800
    python: str | None = None
    node: str | None = None
    conda: list[str] = []

    @property
    def conda_packages(self) -> list[str]:
        """All that it needs from conda-forge."""
        versions = {"python": self.python, "nodejs": self.node}
        return [*(f"{name} {version}.*" for name, version in versions.items() if version), *self.conda]

    @property
    def instructions(self) -> str:
        """The Markdown files at the top of the harness."""
        return "\n\n".join(
            text.strip() for path, text in self.harness.items() if "/" not in path and path.endswith(".md")
        )

    @property
    def offered(self) -> dict[str, str]:
        """Skills and scripts, each with the description in its front matter, or else its first line of words."""
        return {path: _summary(text) for path, text in self.harness.items() if "/" in path or not path.endswith(".md")}

    @property
    def bare_guidance(self) -> str:
        return _TUNED_FOR.sub("", self.guidance).strip()

    def mismatch(self, model: str) -> str | None:
        if (found := _TUNED_FOR.search(self.guidance)) and (found[1], int(found[2])) != (model, self.steps):
            return (
                f"the guidance of {model} ({self.steps} steps) was tuned for {found[1]} with {found[2]} steps, and may "
                "do harm here. Measure that with: pytest -m probe --probe guidance-transfer"
            )
        return None


def _summary(text: str) -> str:
    if front := _FRONT_MATTER.match(text):
        if description := " ".join(_description(front[1] or "").split()):
            return description[:_LONGEST_DESCRIPTION]
        text = text[front.end() :]
    lines = (line.strip("#/\"'- \t") for line in text.splitlines() if not line.startswith("#!"))
    return next(filter(None, lines), "")[:_LONGEST_FIRST_LINE]


def _description(front_matter: str) -> str:
    import yaml

    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)  # which makes only strings, lists and tables
    except (yaml.YAMLError, RecursionError):
        # Most often for a colon in the description, which agents' own readers let pass.
        return found[1] if (found := _DESCRIPTION.search(front_matter)) else ""
    description = fields.get("description") if isinstance(fields, dict) else None
    return description if isinstance(description, str) else ""


def marked_unproved(guidance: str) -> str:
    return _TUNED_FOR.sub(lambda stamp: stamp[0].replace(" steps -->", " steps, unproved -->"), guidance)


def stamped(guidance: str, model: str, steps: int) -> str:
    return f"<!-- stagebench: tuned for {model} with {steps} steps -->\n\n{_TUNED_FOR.sub('', guidance).strip()}\n"
