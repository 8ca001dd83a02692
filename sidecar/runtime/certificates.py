"""Whose certificates an HTTPS connection accepts."""

import os
import ssl
from functools import cache

import httpx

from sidecar.runtime.errors import Problem


class NoCertificates(Problem):
    """SSL_CERT_FILE is of no use. Only a connection that checks a certificate fails for that."""


def needs_check(url: str, trust_certificate: bool) -> bool:
    return url.lower().startswith("https:") and not trust_certificate


def tls_context(checked: bool) -> ssl.SSLContext:
    return _authorities(os.environ.get("SSL_CERT_FILE")) if checked else httpx.create_ssl_context(verify=False)


@cache
def _authorities(file: str | None) -> ssl.SSLContext:
    """Loading them takes as long as decoding a keyframe, so it is done once a process."""
    try:
        return ssl.create_default_context(cafile=file) if file else httpx.create_ssl_context()
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise NoCertificates(
            f"SSL_CERT_FILE names {file}, which cannot be used: {cause}. Correct or remove it, and restart the sidecar."
        ) from None


def why_untrusted(error: BaseException | None) -> str:
    """OpenSSL's reason, such as "self-signed certificate". Nothing if the error has another cause."""
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return error.verify_message.rstrip(".")
        error = error.__cause__ or error.__context__
    return ""
