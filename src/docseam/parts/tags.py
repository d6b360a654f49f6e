"""The accessibility tags of a part: those of its own pages, under their ancestors."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pikepdf import Array, Dictionary, Name, Object, String

from docseam.parts.copying import Copier, Key, elements, entry
from docseam.parts.navigation import tree_items

_FORM = ("/S", "/Lang", "/A", "/C", "/R", "/NS")
_WORDING = ("/T", "/Alt", "/ActualText", "/E", "/ID", "/AF", "/Phoneme")  # these may tell of any page under a tag


@dataclass
class Node:
    """A tag with its kids, or a piece of content."""

    source: Any
    pages: set[Key]  # where its content lies
    kids: list[Node] | None = field(default=None, repr=False)


class Tags:
    def __init__(self, root: Any) -> None:
        self._root, self._tree = root, root.get("/StructTreeRoot")

    def copy(self, copier: Copier, pages: set[Key]) -> None:
        """Give the copies of these pages their tags."""
        if not isinstance(self._tree, Dictionary):
            return
        out, made = copier.out, dict[Key, Any]()
        tree = out.make_indirect(Dictionary(Type=Name.StructTreeRoot))
        tree.K = self._copy_kids(copier, self._top, tree, pages, made)
        copier.take(tree, self._tree, ("/RoleMap", "/ClassMap", "/Namespaces"))

        parents: dict[int, Any] = {}
        for copy, key, number in copier.tag_numbers:
            if isinstance(number, int) and (parent := self._parents.get(number)) is not None:
                own = [made.get(item.objgen) if isinstance(item, Object) else None for item in elements(parent)]
                parents[number] = Array(own) if isinstance(parent, Array) else made.get(parent.objgen)
                copy[key] = number
        pairs = (item for number in sorted(parents) for item in (number, parents[number]))
        tree.ParentTree = out.make_indirect(Dictionary(Nums=Array(pairs)))
        tree.ParentTreeNextKey = max(parents, default=-1) + 1
        if named := {bytes(tag.ID): tag for tag in made.values() if isinstance(tag.get("/ID"), String)}:
            tree.IDTree = Dictionary(Names=Array(item for name in sorted(named) for item in (name, named[name])))
        out.Root.StructTreeRoot = tree
        copier.take(out.Root, self._root, ["/MarkInfo"])

    def _copy_kids(self, copier: Copier, node: Node, copy: Any, pages: set[Key], made: dict[Key, Any]) -> Array:
        """An empty tag, such as a table's blank cell, goes with a parent that lies wholly in the part."""
        kids, inside = Array(), node.pages <= pages
        for kid in node.kids or ():
            if pages.isdisjoint(kid.pages) and (kid.pages or not inside):
                continue
            if kid.kids is None:
                if (content := _copy_content(copier, kid)) is not None:
                    kids.append(content)
                continue
            tag = made[kid.source.objgen] = copier.out.make_indirect(Dictionary(Type=Name.StructElem, P=copy))
            copier.take(tag, kid.source, (*_FORM, "/Pg", *(_WORDING if kid.pages <= pages else ())))
            tag.K = self._copy_kids(copier, kid, tag, pages, made)
            kids.append(tag)
        return kids

    @cached_property
    def _top(self) -> Node:
        """The whole tree is walked once, so that a part costs little for the tags of other parts."""
        return _indexed(self._tree, None, set())

    @cached_property
    def _parents(self) -> dict[Any, Any]:
        pairs = tree_items(self._tree.get("/ParentTree"), "/Nums")
        return {number: parent for number, parent in pairs if isinstance(number, int) and isinstance(parent, Object)}


def _indexed(tag: Any, page: Any, seen: set[Key]) -> Node:
    page, kids = tag.get("/Pg", page), []
    for kid in elements(tag.get("/K")) or [tag.get("/K")]:
        if isinstance(kid, Dictionary) and "/S" in kid:
            if not (kid.is_indirect and kid.objgen in seen):
                seen.add(kid.objgen)
                kids.append(_indexed(kid, page, seen))
        elif isinstance(kid, int | Dictionary):
            places = (entry(kid, "/Pg"), entry(kid, "/Obj", "/P"), page)
            kids.append(Node(kid, set([at.objgen for at in places if isinstance(at, Dictionary)][:1])))
    return Node(tag, set().union(*(kid.pages for kid in kids)), kids)


def _copy_content(copier: Copier, content: Node) -> Any:
    if isinstance(content.source, int):
        return content.source
    # Only what the pages brought along is pointed at.
    targets = [content.source[key] for key in ("/Obj", "/Stm") if key in content.source]
    if not all(isinstance(target, Object) and target.objgen in copier.copies for target in targets):
        return None
    return copier.take(Dictionary(), content.source, ("/Type", "/Pg", "/MCID", "/Obj", "/Stm", "/StmOwn"))
