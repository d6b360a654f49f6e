"""Moves the champion's alias. Each version's tags say what was decided about it, and which version it replaced."""

from collections.abc import Sequence

from docseam.errors import UsageError
from docseam.registry import refs
from docseam.registry.client import Registry
from docseam.registry.store import Version
from docseam.workspace.paths import Workspace

PROMOTED, REFUSED, ROLLED_BACK = "promoted", "not promoted", "rolled back"


def champion_of(versions: Sequence[Version]) -> Version | None:
    return next((version for version in versions if version.champion), None)


def same_model(first: Version, second: Version) -> bool:
    """One model gets a second version when it is scored differently."""
    return first.tags.get("model_hash", first.number) == second.tags.get("model_hash", second.number)


def was_rolled_back(version: Version, versions: Sequence[Version]) -> bool:
    return any(same_model(version, other) and other.tags.get("decision") == ROLLED_BACK for other in versions)


def crown(registry: Registry, version: Version, champion: Version | None) -> None:
    """The decision is tagged last: a run that was killed before that decides again."""
    if champion and champion.number != version.number:
        replaced = champion.tags.get("replaced", "") if same_model(version, champion) else str(champion.number)
        registry.tag(version, replaced=replaced)
    registry.crown(version)
    registry.tag(version, decision=PROMOTED)


def roll_back(workspace: Workspace, number: int | None = None) -> tuple[Version | None, Version]:
    """Make the champion's predecessor, or version `number`, the champion. Returns the old and the new one."""
    versions = refs.versions(workspace)
    champion = champion_of(versions)
    if not versions:
        raise UsageError(f"{workspace.root} has no registered model: run `docseam train`, or name another --workspace")
    wanted = str(number) if number else champion.tags.get("replaced") if champion else None
    target = next((version for version in versions if str(version.number) == wanted), None)
    if target is None:
        cause = f"there is no version {wanted}" if wanted else "no champion came before this one"
        raise UsageError(f"{cause}: choose one from `docseam versions`, and name it with --to")
    registry = Registry(workspace)
    if champion and not same_model(champion, target):
        registry.tag(champion, decision=ROLLED_BACK)
    for twin in versions:
        if same_model(twin, target) and twin.tags.get("decision") == ROLLED_BACK:
            registry.tag(twin, decision=PROMOTED)
    crown(registry, target, champion if number else None)  # a plain rollback keeps the way further back
    return champion, target
