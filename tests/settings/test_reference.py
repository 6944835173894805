from scionmt.settings.reference import reference
from tests.toys import ROOT


def test_the_reference_is_up_to_date():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert page == reference(), "run: python -m scionmt.settings.reference > docs/settings.md"
    assert "| `beam` | `4` |" in page
