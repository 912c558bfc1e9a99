"""Reading an agent's guidance and its harness folder."""

from collections.abc import Mapping
from pathlib import Path, PurePath

from stagebench.cases.material import read_tree
from stagebench.configuration.files import read_text
from stagebench.configuration.matrix import Matrix
from stagebench.configuration.solving import Agent
from stagebench.errors import UserError
from stagebench.records.agent import AgentConfig

HARNESS_FOLDER = "/tmp/harness"
DRAFTS = ".*.part"
"""What a write leaves behind if it is killed."""
_LARGEST_HARNESS = 2**20


def read_harness(folder: Path) -> Mapping[str, str]:
    if not folder.is_dir():
        raise UserError(f"there is no folder {folder}")
    tree = {path: data for path, data in read_tree(folder).items() if not PurePath(path).match(DRAFTS)}
    if sum(map(len, tree.values())) > _LARGEST_HARNESS:
        raise UserError(f"{folder} is larger than the limit of {_LARGEST_HARNESS >> 20} MiB")
    return {path: read_text(folder / path) for path in tree}


def load_agent_config(matrix: Matrix, name: str) -> AgentConfig:
    agent = matrix.models[name].agent or Agent()
    try:
        guidance = read_text(matrix.resolve(agent.guidance)) if agent.guidance else ""
        harness = read_harness(matrix.resolve(agent.harness)) if agent.harness else {}
    except UserError as error:
        raise UserError(f"{matrix.where(name)} agent: {error}") from None
    return AgentConfig(**agent.model_dump(exclude={"guidance", "harness"}), guidance=guidance, harness=dict(harness))
