"""Which network addresses the collector may connect to."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from gradcast.errors import RefusalError
from gradcast.phrases import Phrase

Networks = Sequence[IPv4Network | IPv6Network]
# These IPv6 addresses lead to the IPv4 address in their last 32 bits.
_CARRIERS = [IPv6Network(each) for each in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


def is_allowed(address: str, also: Networks) -> bool:
    ip = ip_address(address)
    if any(ip in network for network in also):
        return True
    if isinstance(ip, IPv6Address):
        is_carrier = any(ip in each for each in _CARRIERS)
        if inner := IPv4Address(ip.packed[-4:]) if is_carrier else ip.sixtofour:
            return is_allowed(str(inner), also)
        if ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def addresses_of(host: str, also: Networks) -> list[str]:
    """Connect to these and not to the name, which could lead elsewhere when asked again."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise RefusalError(Phrase("The name %(host)s cannot be found.", host=host)) from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not all(is_allowed(each, also) for each in addresses):
        raise RefusalError(
            Phrase(
                "%(host)s is a private or loopback address. To collect from it, name its "
                "network in GRADCAST_COLLECTING_NETWORKS.",
                host=host,
            )
        )
    return addresses
