"""Checks an imported tokenizer, and a folder that holds its tokenizer in two formats."""

from tokenloupe.engine.conversion import check_conversion, is_rare
from tokenloupe.engine.diagnosis.finding import Finding, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.folder import TOKENIZER_NAME, Files, ModelFolder

ASSUMED = Code("import-assumption", "note", "An import assumed what its files do not say.")
SPLITTING = Code("gguf-splitting-unknown", "warning", "A GGUF names no splitting that is known.")
DIFFER = Code("formats-differ", "warning", "Two formats in one folder split a text differently.")
DIFFER_RARELY = Code(
    "formats-differ-rarely", "note", "Two formats differ only at a rare character."
)
NOT_COMPARED = Code("format-not-compared", "note", "A second format in a folder does not open.")

# What the importer writes itself, because the runtime has no setting for it.
WRITTEN = ("/decoder",)
WRITTEN_FOR_NATIVE_FILES = ("/decoder", "/post_processor", "/pre_tokenizer", "/model/merges")


@check(0, "folder")
def assumptions(folder: ModelFolder) -> Findings:
    if (origin := folder.origin) and origin.assumptions:
        code = ASSUMED if origin.gguf_pre is None else SPLITTING
        yield code.at("", " ".join(origin.assumptions), file=origin.files[0])


@check(100, "folder")
def second_formats(folder: ModelFolder) -> Findings:
    if folder.loaded is None or folder.loaded.loaded_by:
        return
    own = folder.origin.files if folder.origin else [TOKENIZER_NAME]
    for name in folder.other_formats():
        other = ModelFolder.open(Files({name: folder.files.contents[name]}))
        if other.loaded is None:
            message = f"{name} was not compared with {own[0]}. {other.problems[0].message}"
            yield NOT_COMPARED.at("", message, file=name)
            continue
        if other.origin and other.origin.pattern and other.origin.assumptions:
            other = other.patched([put("/pre_tokenizer", folder.document.get("pre_tokenizer"))])
        result = check_conversion(other, folder, (name, own[0])) if other.loaded else None
        if result and result.text is not None:
            code = DIFFER_RARELY if is_rare(result.text) else DIFFER
            yield code.at("", result.summary, result.text, file=name)


def blames_importer(folder: ModelFolder, finding: Finding) -> bool:
    """Tells whether a finding is about what the importer wrote, and not about the user's file."""
    if not (folder.is_as_imported and folder.loaded and folder.origin):
        return False
    if finding.file != TOKENIZER_NAME:
        return False
    if finding.code == "start-token-not-added" and folder.origin.runtime == "transformers":
        return True
    is_native = folder.origin.runtime in ("sentencepiece", "mistral-common", "tiktoken")
    written = WRITTEN_FOR_NATIVE_FILES if is_native else WRITTEN
    return finding.pointer.startswith(written) or (is_native and finding.code == "marker-not-added")
