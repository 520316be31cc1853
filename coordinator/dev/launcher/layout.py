"""Which site has which address. The coordinator's port fixes all the others."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from coordinator.settings import Cluster, Settings, Site
from providers.bundled import PROVIDERS, SHARED_SITES, SITES
from shared.protocol.site_config import SiteConfig

COORDINATOR = "coordinator"
NAMES = (COORDINATOR, *SITES)


@dataclass(frozen=True)
class Layout:
    data: Path
    port: int = 8400
    bind: str = "127.0.0.1"
    internal_url: str = "http://127.0.0.1:{port}"
    """How servers reach each other; `{name}` and `{port}` are filled in."""
    link_command: str = "planpact link"
    cluster: Cluster | None = None
    public_origin: str | None = None
    """The coordinator's address in a browser, when a proxy stands before it."""

    def port_of(self, name: str) -> int:
        return self.port + NAMES.index(name)

    def site(self, name: str) -> Site:
        # Cookies ignore ports, so a different host name keeps the owner's cookie from the providers.
        host = "localhost" if name == COORDINATOR else "127.0.0.1"
        port = self.port_of(name)
        origin = self.public_origin if name == COORDINATOR else None
        return Site(
            origin or f"http://{host}:{port}",
            self.internal_url.replace("{name}", name).replace("{port}", str(port)),
        )

    def settings(self) -> Settings:
        return Settings(
            data=self.data,
            origin=self.site(COORDINATOR).origin,
            simulations={name: self.site(name) for name in PROVIDERS},
            other_sites={name: self.site(name) for name in SITES if name not in PROVIDERS},
            shared_sites=SHARED_SITES,
            other_hosts=self.internal_hosts(COORDINATOR),
            link_command=self.link_command,
            cluster=self.cluster,
        )

    def site_config(self, name: str) -> SiteConfig:
        coordinator = self.site(COORDINATOR)
        return SiteConfig(
            name=name,
            origin=self.site(name).origin,
            data=self.data / name,
            coordinator_origin=coordinator.origin,
            coordinator_address=coordinator.address,
            other_hosts=self.internal_hosts(name),
        )

    def internal_hosts(self, name: str) -> tuple[str, ...]:
        return (urlsplit(self.site(name).address).hostname or "",)
