"""MkDocs hook that adds the README, and the linked files outside docs/, to the built manual."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[1]
LINK = re.compile(r'(?<=\]\()(?!https?:)[^)#]+|(?<=src=")[^"]+')


def get_page_path(path):
    """Return the manual's page for the file at `path`, relative to the repository."""
    if path == "README.md":
        return "index.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"repository/{path.removesuffix('.md')}.md"


def on_files(files, config):
    """Add the generated pages to MkDocs's `files`, under its `config`."""
    pending_paths = ["README.md", *(f"docs/{page.src_uri}" for page in files.documentation_pages())]
    for path in pending_paths:
        text = (ROOT / path).read_text(encoding="utf-8")

        def rewrite_link(link, path=path):
            """Return the page for `link`, a match in the file at `path`, and queue its target."""
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[0]))
            if not target.startswith("docs/") and target not in pending_paths:
                pending_paths.append(target)
            return posixpath.relpath(
                get_page_path(target), posixpath.dirname(get_page_path(path)) or "."
            )

        if path.endswith(".md"):
            text = LINK.sub(rewrite_link, text)
        else:
            text = f"# {path}\n\n````{Path(path).suffix[1:]}\n{text}````\n"
        if original := files.get_file_from_path(get_page_path(path)):
            files.remove(original)
        inclusion = InclusionLevel.INCLUDED if path.endswith(".md") else InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, get_page_path(path), content=text, inclusion=inclusion))
