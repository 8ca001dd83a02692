"""A stand-in behind HTTPS with a self-signed certificate."""

import asyncio
import ssl
import subprocess
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def behind_https(server, folder):
    """Gives the address. The certificate is cert.pem in the folder."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=den"
    subprocess.run([*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", server.port)
        await asyncio.gather(copy(reader, to_server), copy(from_server, writer))

    async with await asyncio.start_server(forward, "127.0.0.1", ssl=context) as front:
        yield f"https://127.0.0.1:{front.sockets[0].getsockname()[1]}"
