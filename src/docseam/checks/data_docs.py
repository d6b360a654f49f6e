"""Great Expectations' Data Docs, made to work without the scripts, styles and logo that they load from the web."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Template

NOT_OURS = re.compile(r"<(script|style)\b.*?</\1>|<(?:link|img)\b[^>]*>", re.S)
HEAD = """<head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2530; max-width: 60em; margin: 2em auto; padding: 0 1em }
a { color: #1f63c6 }
h5 { font-size: 1.2em; margin: 1.2em 0 .3em !important }
h6 { font-size: 1em; margin: 1em 0 .3em }
table { border-collapse: collapse; width: 100% }
td, th { border-bottom: 1px solid #e3e7ed; padding: .4em .6em; text-align: left; vertical-align: top }
li { overflow-wrap: anywhere }
.breadcrumb { list-style: none; padding: 0 }
.navbar { height: auto !important }
.badge { background: #eef1f5; border-radius: 3px; padding: 0 .3em }
.passed, .text-success { color: #2b8a57 }
.failed, .text-danger { color: #c62828; font-weight: bold }
.fas { font-style: normal }
.fa-check-circle::before { content: "✓" }
.fa-times::before { content: "✗" }
.col-lg-2, .modal, .collapse, [data-toggle=collapse], .breadcrumb .active, button, footer { display: none }
</style>"""
# Their own index is a table that only a script can fill.
INDEX = Template(
    """<!DOCTYPE html><html lang="en">{{ head | safe }}<title>Data Docs: {{ title }}</title></head><body>
<h1>Data Docs: {{ title }}</h1>
<p>{{ outcomes.values() | select | list | length }} of {{ outcomes | length }} checks failed.</p>
<table>{% for name, failure in outcomes.items() %}<tr>
<td class="{{ 'failed' if failure else 'passed' }}">{{ 'Failed' if failure else 'Passed' }}</td>
<td><a href="{{ links[name] | urlencode }}">{{ name }}</a>{% if failure %}<p>{{ failure.complaint }}</p>
<ul>{% for culprit in failure.culprits %}<li>{{ culprit }}</li>{% endfor %}</ul>{% endif %}</td>
</tr>{% endfor %}</table></body></html>""",
    autoescape=True,
)


def publish(context: Any, outcomes: Mapping[str, Any], site: Path) -> None:
    """Write the site. `outcomes` has the failure, if any, of each suite that was validated in the context."""
    shutil.rmtree(site, ignore_errors=True)
    settings = {
        "class_name": "SiteBuilder",
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(site.absolute())},
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        "show_how_to_buttons": False,
    }
    context.add_data_docs_site("docseam", settings)
    context.build_data_docs(["docseam"], build_index=False)
    shutil.rmtree(site / "static", ignore_errors=True)
    for page in site.rglob("*.html"):
        page.write_text(NOT_OURS.sub("", page.read_text("utf-8")).replace("<head>", HEAD, 1), "utf-8")
    pages = (page.relative_to(site) for page in site.glob("validations/**/*.html"))
    links = {page.parts[1]: page.as_posix() for page in pages}
    (site / "index.html").write_text(INDEX.render(head=HEAD, title=site.name, outcomes=outcomes, links=links), "utf-8")
