"""Says why a download failed, never in the error's own words, which hold paths and addresses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tokenloupe.engine.folder.file_names import TOKENIZER_NAME
from tokenloupe.engine.text.visible_text import quoted

if TYPE_CHECKING:
    from tokenloupe.engine.folder.hub import OnHub


def is_missing_file(error: Exception) -> bool:
    """Tells whether the Hub says that the file is not there. A mirror may give a bare 404."""
    from huggingface_hub import errors

    return isinstance(error, errors.RemoteEntryNotFoundError) or (
        type(error) is errors.HfHubHTTPError and error.response.status_code == 404
    )


def is_outage(error: Exception) -> bool:
    """Tells whether further requests would only wait, or add to a rate limit."""
    import httpx2
    from huggingface_hub import errors

    if isinstance(error, errors.HfHubHTTPError):
        return error.response.status_code == 429
    return isinstance(error, httpx2.TransportError | errors.OfflineModeIsEnabled)


def explain(error: Exception, source: OnHub, file_name: str, timeout: float) -> str:
    import httpx2
    from huggingface_hub import errors

    name = quoted(source.repo_id, 100)
    upload = f"Download its {file_name} yourself, and upload it."
    match error:
        case errors.HFValidationError():
            return f"{name} is not a Hub id. One looks like openai-community/gpt2."
        case errors.GatedRepoError() if source.anonymous:
            return f"{name} is gated, and this server opens only public repositories. {upload}"
        case errors.GatedRepoError():
            return f"{name} is gated. Accept its terms on the Hub, then run: hf auth login"
        case errors.HfHubHTTPError() if not source.anonymous and _is_bad_login(error):
            return "The Hub refused your login. It may have expired, so run: hf auth login"
        # The Hub hides whether a private repository exists, and answers 401 for both.
        case errors.HfHubHTTPError() if (
            isinstance(error, errors.RepositoryNotFoundError) or error.response.status_code == 401
        ):
            return f"The Hub has no repository {name}, or it is private. Check the spelling."
        case errors.DisabledRepoError():
            return f"{name} has been disabled on the Hub. Look for another copy of the model."
        case errors.RevisionNotFoundError():
            return f"{name} has no branch, tag or commit {quoted(source.revision or '')}."
        case errors.RemoteEntryNotFoundError():
            where = f" in {quoted(source.subfolder, 100)}" if source.subfolder else ""
            return f"{name} has no {file_name}{where}."
        case errors.HfHubHTTPError():
            status = error.response.status_code
            advice = _advice(status, file_name, upload if source.anonymous else None)
            return f"The Hub answered with status {status} for {name}. {advice}"
        case errors.FileMetadataError():
            return f"The answer for {name} did not come from the Hub. Is a proxy in the way?"
        case httpx2.TimeoutException():
            return f"The Hub sent nothing of {name} for {timeout:g} seconds. Try again later."
        case errors.OfflineModeIsEnabled() | httpx2.ConnectError() | httpx2.ProxyError():
            if source.anonymous:
                return (
                    f"This server cannot reach the Hub. Upload the {file_name} of {name} instead."
                )
            what = name if file_name == TOKENIZER_NAME else "this file"
            return f"The Hub cannot be reached, and {what} is not in the cache. Are you offline?"
    return f"The download of {name} broke off. Try again."


def _advice(status: int, file_name: str, for_a_visitor: str | None) -> str:
    if status == 402:
        own = "Check the plan and billing of your account, or of the repository's owner."
        return f"That means a quota is used up or payment is due. {for_a_visitor or own}"
    if status == 403:
        own = "Check that your token may read it, and that no proxy or mirror blocks it."
        return f"That means access is forbidden. {for_a_visitor or own}"
    if status == 429:
        return "That means too many requests. Try again in a few minutes."
    if status == 404:
        return f"Check the spelling, and that it has a {file_name}."
    return "Try again later."


def _is_bad_login(error: Exception) -> bool:
    return "Invalid credentials in Authorization header" in str(error)
