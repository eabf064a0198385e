"""Telling the lab's orders from the rest of what a hospital keeps as ServiceRequests."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bots.lab.records.known_tests import Asked, KnownTests
from bots.lab.settings import LabSettings

Verdict = Literal["lab", "other", "unclear"]

# These are whole names, since a sleep lab and speech pathology take no samples. The numbers are
# SNOMED CT's.
_LAB = {
    *("108252007", "15220000", "lab", "labs", "laboratory", "general lab", "lab order"),
    *("lab test", "laboratory test", "laboratory procedure", "pathology", "chemistry"),
    *("hematology", "haematology", "microbiology"),
}
_OTHER = {
    *("363679005", "409063005", "409073007", "387713003", "3457005", "11429006", "386053000"),
    *("imaging", "radiology", "counselling", "counseling", "education", "surgery", "nursing"),
    *("surgical procedure", "referral", "consult", "consults", "consultation", "patient care"),
}
_EVERY = "*"


class Category(NamedTuple):
    label: str  # as `bots lab check` shows it
    names: Sequence[str]  # its codes, alone and after their systems, and its texts


NO_CATEGORY = Category("none", ())


class Categories:
    """The categories that a lab has listed as its own, or else the usual ones."""

    def __init__(self, settings: LabSettings) -> None:
        self._listed = set(map(_plain, settings.categories))
        self._tests = KnownTests(settings)

    def judge(self, categories: Sequence[Category], asked: Asked) -> Verdict:
        """Whose order this is. An unclear one is neither told to the patient nor denied."""
        if _EVERY in self._listed:
            return "lab"
        if not categories:
            is_test = self._tests.include(asked)
            if self._listed and NO_CATEGORY.label not in self._listed:
                return "unclear" if is_test else "other"
            return "lab" if is_test else "unclear"
        said = {verdict for category in categories if (verdict := self._says(category))}
        if len(said) == 1:
            return said.pop()
        return "other" if self._listed and not said else "unclear"

    def _says(self, category: Category) -> Verdict | None:
        names = set(map(_plain, (category.label, *category.names)))
        if names & (self._listed or _LAB):
            return "lab"
        return "other" if names & _OTHER else None


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())
