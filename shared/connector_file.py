"""A connector file on its way from the owner, through the coordinator, to the connectors' site."""

import re
import tomllib
from pathlib import PurePath
from typing import Annotated, Literal

from pydantic import Base64Bytes, Field

from shared.models import Id, Json, Label, Model
from shared.protocol.messages import Manifest, Ref
from shared.refusal import Refusal
from shared.spans import Span

SITE = "connectors"
MAX_TOML_BYTES = 64 * 1024
MAX_UPLOAD_BYTES = 32 * 2**20
SECRET_SUFFIX = "_env"
NAME = r"^[a-z0-9][a-z0-9_-]{0,59}$"
"""It names a folder and a path, on systems that ignore case too."""
SHEETS = (".csv", ".tsv", ".xlsx")


class ConnectorFile(Model):
    filename: Label
    content: Base64Bytes = Field(description="The file's bytes, in base64.")
    secrets: dict[Id, Annotated[str, Field(max_length=8000)]] = Field(
        default={}, max_length=20, repr=False, description="The value of each variable that the file names."
    )
    attachment: Base64Bytes | None = Field(default=None, description="The file that its key `file` names.")
    settings: dict[Literal["timezone", "currency"], Label] = Field(
        default={}, description="For a spreadsheet that does not say."
    )

    @property
    def is_sheet(self) -> bool:
        return self.filename.lower().endswith(SHEETS)

    @property
    def attached(self) -> bytes | None:
        return self.content if self.is_sheet else self.attachment

    def table(self) -> Json:
        """A spreadsheet stands for the shortest connector file that names it."""
        if self.is_sheet:
            name = re.sub(r"[^a-z0-9_]+", "-", PurePath(self.filename).stem.lower()).strip("-_")[:60]
            return {"kind": "sheet", "name": name or "sheet", "file": self.filename} | dict(
                self.settings.items()
            )
        if len(self.content) > MAX_TOML_BYTES:
            raise self.mistake(f"it is larger than {MAX_TOML_BYTES:,} bytes.")
        try:
            return tomllib.loads(self.content.decode("utf-8-sig"))
        except UnicodeError:
            raise self.mistake(
                "it is not UTF-8 text.", f"Give TOML, or one of {', '.join(SHEETS)}."
            ) from None
        except (ValueError, RecursionError) as error:
            raise self.mistake(f"it is not valid TOML: {str(error)[:200]}.") from None

    def variables(self) -> dict[str, str]:
        """Each key that names a secret, with the variable that it names."""
        named = {key: value for key, value in self.table().items() if key.endswith(SECRET_SUFFIX)}
        for key, value in named.items():
            if not (isinstance(value, str) and re.fullmatch(r"[A-Za-z_]\w{0,79}", value, re.ASCII)):
                raise self.mistake(f"{key}: give the name of an environment variable, not the secret itself.")
        return named

    def mistake(self, cause: str, fix: str = "Correct the file and connect it again.") -> Refusal:
        return Refusal("invalid_input", f"{self.filename}: {cause}", fix)


class AddConnector(Model):
    """What the coordinator posts to the connectors' site."""

    file: ConnectorFile
    is_connected: bool
    """The coordinator trusts a connector of this name now, so it must stay in front of the same service."""


class AskBusy(Model):
    """What the coordinator asks of a calendar, for a `busy` rule."""

    wanted: Span
    ignoring: tuple[Ref, ...] = ()


class Added(Model):
    manifest: Manifest
    service: str
    found: str
    """What the connector found at its service, in words."""
