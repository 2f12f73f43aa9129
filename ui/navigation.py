"""The app's pages, one row each. A page's script is `pages/ROUTE.py`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenloupe.ui.chat import state as chat
from tokenloupe.ui.compare import state as compare
from tokenloupe.ui.corpus import state as corpus
from tokenloupe.ui.diagnose import state as diagnose
from tokenloupe.ui.learn import state as learn
from tokenloupe.ui.pipeline import state as pipeline
from tokenloupe.ui.state.saved_field import Field
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.vocabulary import state as vocabulary


class Page(NamedTuple):
    route: str
    title: str
    icon_name: str
    fields: Sequence[Field]  # what its share links and the saved work hold
    back_label: str = ""  # of the link to it, when it has opened an example on Pipeline

    @property
    def script(self) -> Path:
        return Path(__file__).parents[1] / "pages" / f"{self.route}.py"

    @property
    def icon(self) -> str:
        return f":material/{self.icon_name}:"


def _is_switched_on(session: Session) -> bool:
    return session.as_transformers


_ROWS = [
    Page("pipeline", "Pipeline", "account_tree", pipeline.FIELDS),
    Page("chat", "Chat", "forum", chat.FIELDS, "Back to the chat"),
    Page("compare", "Compare", "compare_arrows", compare.FIELDS),
    Page("corpus", "Corpus", "library_books", corpus.FIELDS, "Back to the corpus"),
    Page("diagnose", "Diagnose", "stethoscope", diagnose.FIELDS, "Back to the findings"),
    Page("vocabulary", "Vocabulary", "dictionary", vocabulary.FIELDS, "Back to the vocabulary"),
    Page("learn", "Learn", "school", learn.FIELDS, "Back to the lesson"),
]
_ON_EVERY_PAGE = [
    Field("transformers", lambda session: session, "as_transformers", bool, None, _is_switched_on),
]
PAGES = {page.route: page._replace(fields=[*page.fields, *_ON_EVERY_PAGE]) for page in _ROWS}
