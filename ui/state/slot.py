"""One of a visitor's open tokenizers, with the state of the picker that chooses it."""

from dataclasses import dataclass, field

from tokenloupe.ui.state.opened_file import OpenedFile, OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.persistent import Draft, PersistentState

MAX_SET_ASIDE = 3  # each may hold a large tokenizer


@dataclass(eq=False)
class TokenizerSlot(PersistentState):
    loaded: OpenedFile | None = None  # the latest file, or version of a file, that loaded
    failed: OpenedFile | None = None  # a later one that did not
    earlier: OpenedFile | None = None  # what `loaded` replaced, if only its edits make it load
    set_aside: list[OpenedFile] = field(default_factory=list)  # edited files that were replaced
    removed: OpenedFile | None = None  # taken off the Corpus page, until the next one is
    pending: list[OpenRequest] = field(default_factory=list)  # opened in order when a run starts

    kind: SourceKind = SourceKind.SAMPLE
    sample: str | None = None
    upload_kind: str = "file"
    upload: Origin | None = None
    hub_id: str = ""
    pasted: Draft = field(default_factory=Draft)
    path: str = ""

    @property
    def latest(self) -> OpenedFile | None:
        """The file that is diagnosed and edited, which need not load."""
        return self.failed if self.failed and self.failed.was_read else self.loaded

    def files(self) -> list[OpenedFile]:
        """Returns the files that would rebuild this slot, if they were opened in order."""
        latest, loaded = self.latest, self.loaded
        fallback = [loaded] if latest and loaded and loaded.editor is not latest.editor else []
        return [*self.set_aside, *fallback, *([latest] if latest else [])]

    def request(self, request: OpenRequest, *, replace: bool = True) -> None:
        """Queues a file, and shows it in the picker. `replace` drops an earlier pick."""
        self.pending = [each for each in self.pending if not (replace and each.is_picked)]
        self.pending.append(request)
        self.show_in_picker(request.origin)

    def show_in_picker(self, origin: Origin) -> None:
        self.kind, name, _ = origin
        if self.kind == SourceKind.SAMPLE:
            self.sample = name
        elif self.kind == SourceKind.HUB:
            self.hub_id = name
        elif self.kind == SourceKind.PATH:
            self.path = name
        elif self.kind == SourceKind.UPLOAD:
            self.upload = origin

    def open(self, file: OpenedFile) -> None:
        """Shows another file. The one that it replaces is set aside, if that was edited."""
        failed, loaded = self.failed, self.loaded
        if file in self.set_aside:
            self.set_aside.remove(file)
        if file.folder.loaded and loaded:
            is_outdated = failed and failed.editor is loaded.editor and failed.edits.made
            self.put_aside(None if is_outdated else loaded)
        is_kept = failed and loaded and failed.editor is loaded.editor and not failed.edits.made
        self.put_aside(None if is_kept else failed)
        self.update(file)
        if file.folder.loaded and file.origin.kind != SourceKind.SAMPLE:
            self.sample = None

    def update(self, file: OpenedFile) -> None:
        """Shows another version of a file. One that does not load leaves the last good one."""
        loaded = self.loaded
        is_same_file = loaded is not None and loaded.editor is file.editor
        if file.folder.loaded:
            if not is_same_file:
                self.earlier = None if file.edits.original.loaded else loaded
            self.loaded, self.failed = file, None
            return
        self.failed = file
        if loaded and is_same_file and len(file.edits.made) < len(loaded.edits.made):
            original = file.with_edits(file.edits.reset())  # for the good version has been undone
            self.loaded = original if original.folder.loaded else self.earlier

    def put_aside(self, file: OpenedFile | None) -> None:
        if file and file.has_work:
            self.set_aside = [*self.set_aside, file][-MAX_SET_ASIDE:]

    def dismiss_failure(self) -> None:
        """Forgets the file that failed, unless the visitor is editing it."""
        if failed := self.failed:
            has_loaded = self.loaded and self.loaded.editor is failed.editor
            if not (has_loaded or failed.has_work):
                self.failed = None
