"""Step through every stage of the loaded tokenizer."""

from tokenloupe.ui import shell
from tokenloupe.ui.pipeline import page
from tokenloupe.ui.saved_work import page_fragment
from tokenloupe.ui.state.session import current

shell.require_frame()
page_fragment.run(lambda: page.show(current()))
