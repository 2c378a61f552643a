"""An OpenID Connect provider on loopback, which signs in whoever the test says."""

import base64
import hashlib
import json
import threading
import time
import uuid
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode
from wsgiref.simple_server import make_server

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

CLIENT_ID, CLIENT_SECRET = "gradcast", "secret"
KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))


@contextmanager
def identity_provider():
    """Set its `claims`, `userinfo` and `key` for the next sign-in."""
    provider, asked = SimpleNamespace(claims={}, userinfo={}, key=KEY), {}

    def token(request):
        form = dict(parse_qsl(request["wsgi.input"].read(int(request["CONTENT_LENGTH"])).decode()))
        query = asked.pop(form["code"])
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == query["code_challenge"]
        client = base64.b64decode(request["HTTP_AUTHORIZATION"].split()[1]).decode()
        assert client == f"{CLIENT_ID}:{CLIENT_SECRET}"
        now = int(time.time())
        claims = {"iss": provider.url, "aud": CLIENT_ID, "sub": "1", "iat": now, "exp": now + 60}
        claims |= {"nonce": query["nonce"]} | provider.claims
        signed = jwt.encode({"alg": "RS256", "kid": "one"}, claims, provider.key)
        return {"access_token": "access", "token_type": "Bearer", "id_token": signed}

    def described(request):
        paths = {f"{name}_endpoint": name for name in ("authorization", "token", "userinfo")}
        addresses = {k: f"{provider.url}/{v}" for k, v in (paths | {"jwks_uri": "keys"}).items()}
        return addresses | {"issuer": provider.url}

    answers = {
        "/.well-known/openid-configuration": described,
        "/token": token,
        "/keys": lambda request: KeySet([KEY]).as_dict(private=False),
        "/userinfo": lambda request: {"sub": "1"} | provider.userinfo,
    }

    def application(request, start):
        if request["PATH_INFO"] == "/authorization":
            query = asked[code := uuid.uuid4().hex] = dict(parse_qsl(request["QUERY_STRING"]))
            back = f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
            start("302 Found", [("Location", back)])
            return []
        body = json.dumps(answers[request["PATH_INFO"]](request)).encode()
        start("200 OK", [("Content-Type", "application/json")])
        return [body]

    with make_server("127.0.0.1", 0, application) as server:
        provider.url = f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield provider
        server.shutdown()
