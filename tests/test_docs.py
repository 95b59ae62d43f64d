import re
from pathlib import Path

from onceward.registry import Registry
from onceward.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_setting_scope_and_task_is_documented():
    registry = Registry()
    for page, names in [
        ("settings.md", [f"ONCEWARD_{name.upper()}" for name in Settings.model_fields]),
        ("api.md", [*registry.scopes, *registry.windows]),
        ("operations.md", registry.tasks),
    ]:
        assert [name for name in names if f"`{name}`" not in text_of(page)] == []


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
