"""Moves the champion's alias. Each version's tags say what was decided about it, and which version it replaced."""

from collections.abc import Sequence

from docseam.errors import UsageError
from docseam.models.model import load_model
from docseam.registry.client import Registry
from docseam.registry.record import read_record, write_record
from docseam.registry.refs import champion_of
from docseam.workspace.finding import PROMOTED, ROLLED_BACK, Version, has_models, is_workspace
from docseam.workspace.paths import Workspace

Change = tuple[Version | None, Version]  # the old champion and the new one


def same_model(first: Version, second: Version) -> bool:
    """Return whether two versions hold one model, which happens when it is scored differently."""
    return _hash(first) == _hash(second)


def rolled_back(versions: Sequence[Version], workspace: Workspace) -> set[str]:
    """Return the hashes of the models that a person has rolled back, in this store or in one used before."""
    tagged = {_hash(version) for version in versions if version.tags.get("decision") == ROLLED_BACK}
    return tagged | read_record(workspace).rolled_back


def was_rolled_back(version: Version, versions: Sequence[Version], workspace: Workspace) -> bool:
    """Return whether a person has put another model in this one's place."""
    # Whoever moves the alias in MLflow's UI leaves no tag. But then the latest winner is no longer the champion.
    winner, champion = max(versions, key=lambda one: one.tags.get("won", "")), champion_of(versions)
    overruled = "won" in winner.tags and champion is not None and not same_model(winner, champion)
    return (overruled and same_model(winner, version)) or _hash(version) in rolled_back(versions, workspace)


def replace_champion(registry: Registry, version: Version, champion: Version | None, **tags: str) -> None:
    """Make `version` the champion. The decision is tagged last: a run that was killed before that decides again."""
    if champion and champion.number != version.number:
        replaced = champion.tags.get("replaced", "") if same_model(version, champion) else str(champion.number)
        registry.tag(version, replaced=replaced)
    registry.make_champion(version)
    registry.tag(version, **tags, decision=PROMOTED)


def bring_champion(server: Registry) -> None:
    """Give a server that has no champion the one of the workspace's own store, so that a challenger must beat it."""
    if server.own or not has_models(server.workspace) or champion_of(server.versions()):
        return
    own = Registry(server.workspace, own=True)
    champion = champion_of(own.versions())
    if champion and _hash(champion) not in read_record(server.workspace).rolled_back:
        number = server.register(own.registration(champion))
        replace_champion(server, champion._replace(number=number), None)


def promote(workspace: Workspace, number: int) -> Change:
    """Make a version the champion, and return the old and the new one. An earlier one rolls the champion back."""
    registry, versions = _opened(workspace)
    champion, target = champion_of(versions), _numbered(versions, str(number))
    _record_choice(registry, versions, target, champion if champion and number < champion.number else None)
    replace_champion(registry, target, champion)
    return champion, target


def roll_back(workspace: Workspace, number: int | None = None) -> Change:
    """Make the champion's predecessor or version `number` the champion, and return the old and the new one."""
    registry, versions = _opened(workspace)
    champion = champion_of(versions)
    if not (wanted := str(number) if number else champion and champion.tags.get("replaced")):
        raise UsageError("no champion came before this one: choose one from `docseam versions`, and name it with --to")
    target = _numbered(versions, wanted)
    _record_choice(registry, versions, target, champion)
    replace_champion(registry, target, champion if number else None)  # a plain rollback keeps the way further back
    return champion, target


def _opened(workspace: Workspace) -> tuple[Registry, list[Version]]:
    registry = Registry(workspace)
    if (registry.own and not has_models(workspace)) or not (versions := registry.versions()):
        raise UsageError(f"{workspace.root} has no registered model: run `docseam train`, or name another --workspace")
    return registry, versions


def _numbered(versions: Sequence[Version], number: str) -> Version:
    for version in versions:
        if str(version.number) == number:
            return version
    raise UsageError(f"there is no version {number}: choose one from `docseam versions`")


def _record_choice(registry: Registry, versions: Sequence[Version], chosen: Version, rejected: Version | None) -> None:
    load_model(registry.folder_of(chosen))  # a model that does not load must not become the champion
    record = read_record(registry.workspace)
    if rejected and not same_model(rejected, chosen):
        registry.tag(rejected, decision=ROLLED_BACK)
        record.rolled_back.add(_hash(rejected))
    for twin in versions:
        if same_model(twin, chosen) and twin.tags.get("decision") == ROLLED_BACK:
            registry.tag(twin, decision=PROMOTED)
    record.rolled_back.discard(_hash(chosen))
    if is_workspace(registry.workspace):
        write_record(registry.workspace, record)


def _hash(version: Version) -> str:
    return version.tags.get("model_hash", f"version {version.number}")
