"""One of a visitor's open tokenizers, with the state of the picker that chooses it."""

from dataclasses import dataclass, field

from tokenloupe.engine.files import File
from tokenloupe.ui.state.downloads import Download
from tokenloupe.ui.state.opened_file import OpenedFile, SourceKind
from tokenloupe.ui.state.persistent import PersistentState

MAX_SET_ASIDE = 3  # each may hold a large tokenizer


@dataclass(eq=False)
class TokenizerSlot(PersistentState):
    loaded: OpenedFile | None = None  # the latest file, or version of a file, that loaded
    failed: OpenedFile | None = None  # a later one that did not
    set_aside: list[OpenedFile] = field(default_factory=list)  # edited files that were replaced
    pending_load: SourceKind | None = None  # set by a callback, and loaded when the run starts
    download: Download | None = None

    kind: SourceKind = SourceKind.SAMPLE
    sample: str | None = None
    upload: File | None = None
    hub_id: str | None = None
    pasted: str = ""
    path: str = ""

    @property
    def latest(self) -> OpenedFile | None:
        """The file that is diagnosed and edited, which need not load."""
        return self.failed if self.failed and self.failed.was_read else self.loaded

    def open(self, file: OpenedFile) -> None:
        """Shows another file. The one that it replaces is set aside, if that was edited."""
        failed, loaded = self.failed, self.loaded
        if file in self.set_aside:
            self.set_aside.remove(file)
        if file.folder.loaded and loaded:
            is_outdated = failed and failed.editor is loaded.editor and failed.edits.made
            self.put_aside(None if is_outdated else loaded)
        self.put_aside(failed)
        self.update(file)
        if file.folder.loaded and file.kind != SourceKind.SAMPLE:
            self.sample = None

    def update(self, file: OpenedFile) -> None:
        if file.folder.loaded:
            self.loaded, self.failed = file, None
        else:
            self.failed = file

    def put_aside(self, file: OpenedFile | None) -> None:
        if file and file.edits.made:
            self.set_aside = [*self.set_aside, file][-MAX_SET_ASIDE:]

    def dismiss_failure(self) -> None:
        """Forgets the file that failed, unless the visitor is editing it."""
        if failed := self.failed:
            has_loaded = self.loaded and self.loaded.editor is failed.editor
            if not (has_loaded or failed.edits.made):
                self.failed = None
