"""The note through which commands find the running server. Whoever can read it is the owner."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from shared.refusal import Refusal

NAME = "server.json"


class ServerFile(NamedTuple):
    url: str
    agent_token: str
    owner_token: str

    def write(self, data: Path) -> None:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = data / f"{NAME}.{os.getpid()}.new"
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(self._asdict()))
        draft.replace(data / NAME)

    @classmethod
    def read(cls, data: Path) -> "ServerFile":
        try:
            return cls(**json.loads((data / NAME).read_bytes()))
        except (OSError, ValueError, TypeError):
            fix = "Start one with `planpact up`, or name its folder with --data."
            raise Refusal("not_running", f"No server has left its address in {data}.", fix) from None
