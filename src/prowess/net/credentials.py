"""A server's certificate, private key and token, which a file keeps across restarts."""

import datetime
import os
import re
import secrets
import tempfile
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

MAX_FILE_BYTES = 1 << 16
_TOKEN_PATTERN = re.compile(rb"Token: ([\w-]{22})\s")


class Credentials(NamedTuple):
    certificate: x509.Certificate
    private_key: ec.EllipticCurvePrivateKey
    token: str


def create_credentials() -> Credentials:
    """The certificate is self-signed. Clients pin it, and so ignore its expiry."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "prowess")])
    now = datetime.datetime.now(datetime.UTC)
    expiry = now + datetime.timedelta(days=365)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now, expiry
    )
    return Credentials(builder.sign(key, hashes.SHA256()), key, secrets.token_urlsafe(16))


def _write_credentials(credentials: Credentials, path: Path) -> None:
    pem = serialization.Encoding.PEM
    key_data = credentials.private_key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    # A temporary file is readable by its owner only.
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(f"Token: {credentials.token}\n".encode())
        file.write(credentials.certificate.public_bytes(pem) + key_data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)


def load_credentials(file_path: str | os.PathLike[str] | None) -> Credentials:
    """Read `file_path`, which is created if it is absent. With None, nothing is stored."""
    if file_path is None:
        return create_credentials()
    path = Path(file_path)
    if not path.exists():
        if not path.parent.is_dir():
            raise FileNotFoundError(f"The directory of the credentials file {path} does not exist.")
        _write_credentials(create_credentials(), path)
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES)
    try:
        certificate = x509.load_pem_x509_certificate(data)
        key, token = serialization.load_pem_private_key(data, None), _TOKEN_PATTERN.search(data)
        is_valid = key.public_key() == certificate.public_key()
        if is_valid and token and isinstance(key, ec.EllipticCurvePrivateKey):
            return Credentials(certificate, key, token[1].decode())
    except ValueError, TypeError, UnsupportedAlgorithm:
        pass
    raise ValueError(
        f"{path} is not a credentials file: expected ASCII text with a token, a certificate and "
        "its key. Restore it, or delete it to create a new join code."
    )
